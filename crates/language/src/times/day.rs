//! Days: "tomorrow", "this friday", "the 21st of August", "2026-03-18".

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

use super::meanings::{DayInMonth, Holiday, WeekQualifier, Year};
use super::words::{WordCursor, weekday_named};
use crate::numbers::digits;
use crate::vocabulary::{look_up, times as terms};

/// A day as it was said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are the parts of a date")]
pub enum Day {
    /// So many days after today.
    FromToday(i64),
    /// A date, which need not exist. It has a year only if it has a month.
    Date { year: Option<i32>, month: Option<u32>, day: u32 },
    /// Two numbers such as `3/4`, whose order differs from country to country.
    Slashed { year: Option<i32>, numbers: [u32; 2] },
    /// A day that a rule finds in a year: "Christmas", "the first friday of July", "May 5 next year".
    InYear { year: Option<Year>, day: Holiday },
    /// A day of the month that is so many months after this one.
    InMonth { months: i32, day: DayInMonth },
    /// A day of the week that is so many weeks after this one. Weeks start on Monday.
    InWeek { weeks: i64, weekday: Weekday },
}

impl Day {
    pub(super) fn read(words: &mut WordCursor) -> Option<Self> {
        words
            .one_of(terms::NEAR_DAYS)
            .map(Self::FromToday)
            .or_else(|| words.take(in_figures))
            .or_else(|| words.attempt(holiday))
            .or_else(|| words.attempt(in_week))
            .or_else(|| words.attempt(by_rule))
            .or_else(|| words.attempt(year_first))
            .or_else(|| words.attempt(month_first))
            .or_else(|| words.attempt(day_alone))
    }

    /// Whether it means one day, whichever way the caller looks.
    pub(super) fn is_fixed(self) -> bool {
        !matches!(self, Self::Date { year: None, .. } | Self::InYear { year: None, .. } | Self::Slashed { .. })
    }

    /// The dates around `today` that it can mean, with at least one on each side unless it is fixed.
    pub(super) fn dates(self, today: NaiveDate) -> Vec<NaiveDate> {
        match self {
            Self::FromToday(days) => vec![today + TimeDelta::days(days)],
            Self::Date { year, month: Some(month), day } => {
                // Leap days can be eight years apart.
                let years = year.map_or(today.year() - 8..=today.year() + 8, |year| year..=year);
                years.filter_map(|year| NaiveDate::from_ymd_opt(year, month, day)).collect()
            }
            // A day of the month can take fourteen months to fall on the same weekday again.
            Self::Date { day, .. } => {
                (-14..=14).filter_map(|months| month_start(today, months)?.with_day(day)).collect()
            }
            Self::InYear { year, day } => {
                let years = match year {
                    Some(Year::Numbered(year)) => year..=year,
                    Some(Year::FromNow(years)) => today.year() + years..=today.year() + years,
                    None => today.year() - 1..=today.year() + 1,
                };
                years.filter_map(|year| day.in_year(year)).collect()
            }
            Self::InMonth { months, day } => {
                month_start(today, months).and_then(|first| day.in_month(first)).into_iter().collect()
            }
            Self::InWeek { weeks, weekday } => {
                let monday = today.week(Weekday::Mon).first_day() + TimeDelta::weeks(weeks);
                vec![monday + TimeDelta::days(weekday.num_days_from_monday().into())]
            }
            Self::Slashed { .. } => Vec::new(),
        }
    }
}

/// The first day of the month that is so many months from that of `today`.
fn month_start(today: NaiveDate, months: i32) -> Option<NaiveDate> {
    let (first, distance) = (today.with_day(1)?, Months::new(months.unsigned_abs()));
    if months < 0 { first.checked_sub_months(distance) } else { first.checked_add_months(distance) }
}

/// `2026-03-18`, or `3/4` and its kin.
fn in_figures(word: &str) -> Option<Day> {
    let fields: Vec<_> = word.split(['-', '/', '.']).collect();
    match fields[..] {
        [year, month, day] if year.len() == 4 => {
            Some(Day::Date { year: Some(digits(year)?), month: Some(digits(month)?), day: digits(day)? })
        }
        [a, b, year] if matches!(year.len(), 2 | 4) => {
            let century = if year.len() == 2 { 2000 } else { 0 };
            Some(Day::Slashed { year: Some(century + digits::<i32>(year)?), numbers: [digits(a)?, digits(b)?] })
        }
        [a, b] if word.contains('/') => Some(Day::Slashed { year: None, numbers: [digits(a)?, digits(b)?] }),
        _ => None,
    }
}

fn holiday(words: &mut WordCursor) -> Option<Day> {
    words.eat(terms::BEFORE_HOLIDAY);
    let day = words.one_of(terms::HOLIDAYS)?;
    words.eat(terms::DAY);
    Some(Day::InYear { year: read_year(words), day })
}

/// "tuesday next week", "next week on tuesday".
fn in_week(words: &mut WordCursor) -> Option<Day> {
    let week = |words: &mut WordCursor| period_from_now(words, terms::WEEK).map(i64::from);
    if let Some(weeks) = week(words) {
        words.eat(terms::BEFORE_DAY_IN_PERIOD);
        return Some(Day::InWeek { weeks, weekday: words.take(weekday_named)? });
    }
    let weekday = words.take(weekday_named)?;
    words.eat(terms::BEFORE_PERIOD_OF_DAY);
    Some(Day::InWeek { weeks: week(words)?, weekday })
}

/// "the 20th of next month", "next month on the 20th", "the last friday of October".
fn by_rule(words: &mut WordCursor) -> Option<Day> {
    if let Some(months) = period_from_now(words, terms::MONTH) {
        words.eat(terms::BEFORE_DAY_IN_PERIOD);
        return Some(Day::InMonth { months, day: day_in_month(words)? });
    }
    let day = day_in_month(words)?;
    words.eat(terms::BEFORE_PERIOD_OF_DAY);
    if let Some(months) = period_from_now(words, terms::MONTH) {
        return Some(Day::InMonth { months, day });
    }
    Some(dated(words.take(month_named)?, day, read_year(words)))
}

/// "the 20th", "the third day", "the second last day", "the first friday".
fn day_in_month(words: &mut WordCursor) -> Option<DayInMonth> {
    words.eat(terms::THE);
    let ordinal = words.ordinal();
    let nth = if words.eat(terms::FROM_THE_END) {
        -i32::try_from(ordinal.unwrap_or(1)).ok()?
    } else {
        i32::try_from(ordinal.or_else(|| words.number())?).ok()?
    };
    (1..=31).contains(&nth.abs()).then_some(())?;
    if (ordinal.is_some() || nth < 0)
        && let Some(weekday) = words.take(weekday_named)
    {
        return Some(DayInMonth::Weekday(nth, weekday));
    }
    // "Last May" is no day.
    (words.eat(terms::DAY) || nth > 0).then_some(DayInMonth::Number(nth))
}

/// How many weeks, months or years from now "this", "next" or "last" and then `period` is.
fn period_from_now(words: &mut WordCursor, period: &[&str]) -> Option<i32> {
    words.attempt(|words| {
        words.eat(terms::THE);
        let count = words.one_of(terms::PERIODS_FROM_NOW)?;
        words.require(period).map(|()| count)
    })
}

fn dated(month: u32, day: DayInMonth, year: Option<Year>) -> Day {
    match (day, year) {
        (DayInMonth::Number(day @ 1..), None) => Day::Date { year: None, month: Some(month), day: day.unsigned_abs() },
        (DayInMonth::Number(day @ 1..), Some(Year::Numbered(year))) => {
            Day::Date { year: Some(year), month: Some(month), day: day.unsigned_abs() }
        }
        _ => Day::InYear { year, day: Holiday::On(month, day) },
    }
}

/// "2027 Sep 1".
fn year_first(words: &mut WordCursor) -> Option<Day> {
    let year = words.take(year)?;
    let month = words.take(month_named)?;
    let day = words.ordinal().or_else(|| words.number())?;
    Some(Day::Date { year: Some(year), month: Some(month), day })
}

fn month_first(words: &mut WordCursor) -> Option<Day> {
    let month = words.take(month_named)?;
    words.eat(terms::THE);
    let day = i32::try_from(words.ordinal().or_else(|| words.number())?).ok().filter(|day| *day > 0)?;
    Some(dated(month, DayInMonth::Number(day), read_year(words)))
}

/// A day of the month, with no month: "the 5th", "the 5th day", "the thirty".
fn day_alone(words: &mut WordCursor) -> Option<Day> {
    let has_article = words.eat(terms::THE);
    let day = match words.ordinal() {
        Some(day) => day,
        None => words.number().filter(|_| has_article && (words.is_done() || terms::AT.contains(&words.peek())))?,
    };
    words.eat(terms::DAY);
    Some(Day::Date { year: None, month: None, day })
}

/// "2027", "of 2027", "two thousand and twenty seven", "next year".
fn read_year(words: &mut WordCursor) -> Option<Year> {
    words.attempt(|words| {
        words.eat(terms::BEFORE_PERIOD_OF_DAY);
        if let Some(years) = period_from_now(words, terms::YEAR) {
            return Some(Year::FromNow(years));
        }
        if words.eat(terms::TWO_THOUSAND) {
            return Some(Year::Numbered(2000 + i32::try_from(words.number().filter(|rest| *rest < 100)?).ok()?));
        }
        words.take(year).map(Year::Numbered)
    })
}

/// A weekday that is counted from another day: "the third tuesday after", "the monday closest to".
pub fn read_weekday_step(words: &mut WordCursor) -> Option<(i32, Weekday)> {
    words.attempt(|words| {
        words.eat(terms::THE);
        let is_closest = words.eat(terms::CLOSEST);
        let nth = i32::try_from(words.ordinal().unwrap_or(1)).ok().filter(|nth| (1..=53).contains(nth))?;
        let weekday = words.take(weekday_named)?;
        let is_closest = is_closest || words.eat(terms::CLOSEST);
        let sign = if is_closest { words.require(terms::CLOSEST_TO).map(|()| 0) } else { words.one_of(terms::SIDES) };
        Some((nth * sign?, weekday))
    })
}

/// "three fridays from now", as a count of that weekday from today.
pub fn read_weekdays_from_now(words: &mut WordCursor) -> Option<(i32, Weekday)> {
    words.attempt(|words| {
        let count = i32::try_from(words.number()?).ok().filter(|count| (1..=53).contains(count))?;
        let weekday = words.take(|word| weekday_named(word.strip_suffix(terms::PLURAL_ENDING).unwrap_or(word)))?;
        words.require(terms::LATER).map(|()| (count, weekday))
    })
}

fn month_named(word: &str) -> Option<u32> {
    look_up(terms::MONTHS, word)
}

fn year(word: &str) -> Option<i32> {
    digits(word).filter(|year| (1900..2200).contains(year))
}

/// A day of the week as it was said.
pub fn read_weekday(words: &mut WordCursor) -> Option<(WeekQualifier, Weekday)> {
    words.attempt(|words| {
        let which = words.one_of(terms::WEEK_QUALIFIERS);
        Some((which.unwrap_or(WeekQualifier::Nearest), words.take(weekday_named)?))
    })
}
