//! Days that a rule finds within a month: "the 20th of next month", "the last friday of October", "Easter".

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

use super::meanings::{DayInMonth, Holiday};

impl DayInMonth {
    /// The date in the month that starts on `first`, if that month has one.
    pub(super) fn in_month(self, first: NaiveDate) -> Option<NaiveDate> {
        let last = first + Months::new(1) - TimeDelta::days(1);
        let date = match self {
            Self::Number(day) if day > 0 => first + TimeDelta::days(i64::from(day) - 1),
            Self::Number(day) => last + TimeDelta::days(i64::from(day) + 1),
            Self::Weekday(nth, weekday) if nth > 0 => nth_weekday_from(first - TimeDelta::days(1), nth, weekday),
            Self::Weekday(nth, weekday) => nth_weekday_from(last + TimeDelta::days(1), nth, weekday),
        };
        (first..=last).contains(&date).then_some(date)
    }
}

impl Holiday {
    pub(super) fn in_year(self, year: i32) -> Option<NaiveDate> {
        match self {
            Self::On(month, day) => day.in_month(NaiveDate::from_ymd_opt(year, month, 1)?),
            Self::AfterEaster(days) => Some(easter(year)? + TimeDelta::days(days)),
            Self::AfterThanksgiving(days) => {
                Some(Self::On(11, DayInMonth::Weekday(4, Weekday::Thu)).in_year(year)? + TimeDelta::days(days))
            }
        }
    }
}

/// The `nth` such weekday after `date`. A negative count goes back, and zero finds the closest one.
pub(super) fn nth_weekday_from(date: NaiveDate, nth: i32, weekday: Weekday) -> NaiveDate {
    let (ahead, nth) = (i64::from(weekday.days_since(date.weekday())), i64::from(nth));
    let days = match nth {
        0 if ahead > 3 => ahead - 7,
        1.. if ahead > 0 => ahead + 7 * (nth - 1),
        _ => ahead + 7 * nth,
    };
    date + TimeDelta::days(days)
}

/// Western Easter Sunday, by the anonymous Gregorian algorithm.
fn easter(year: i32) -> Option<NaiveDate> {
    let (cycle, century, rest) = (year % 19, year / 100, year % 100);
    let lunar_correction = (century - (century + 8) / 25 + 1) / 3;
    let to_full_moon = (19 * cycle + century - century / 4 - lunar_correction + 15) % 30;
    let to_sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - to_full_moon - rest % 4) % 7;
    let weeks_back = (cycle + 11 * to_full_moon + 22 * to_sunday) / 451;
    let days = to_full_moon + to_sunday - 7 * weeks_back;
    Some(NaiveDate::from_ymd_opt(year, 3, 22)? + TimeDelta::days(days.into()))
}
