//! Placing a repeat that was said in words in the calendar.

use std::num::NonZeroU32;
use std::time::Duration;

use chrono::Weekday::Mon;
use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, WeekdaySet};
use chrono_tz::Tz;
use kit::Result;
use language::times::{Day, Repeat, SunTime, ambiguous_time, at_wall_time, invalid_time};

use super::days::DAYS_SEARCHED;
use super::months::{MonthDay, Months};
use super::rule::Recurrence;
use super::sun::Sun;

const LEAP_YEAR: i32 = 2000;

impl Recurrence {
    /// The repeat that `text` means when it is said at `now`; none if it does not speak of repeating.
    pub fn spoken(text: &str, now: DateTime<Tz>) -> Result<Option<Self>> {
        Repeat::parse(text, |repeat| Self::from_repeat(repeat, now))
    }

    /// "sunset", "sunset-30m", "weekdays an hour before sunrise". None if `text` names neither.
    pub fn sun(text: &str, latitude: f64, longitude: f64, elevation: f64) -> Option<Result<Self>> {
        SunTime::is_named_in(text).then(|| {
            let SunTime { event, offset_seconds, weekdays } = SunTime::parse(text)?;
            let on = weekdays.iter(Mon).collect();
            let sun = Self::Sun(Sun { event, offset_seconds, latitude, longitude, elevation, on });
            sun.check().map(|()| sun)
        })
    }

    fn from_repeat(repeat: &Repeat, now: DateTime<Tz>) -> Result<Self> {
        if let Some(period) = repeat.period.filter(|period| period.elapsed > 0) {
            let seconds = period.seconds().filter(|_| !repeat.names_days() && !repeat.names_time());
            let seconds = seconds.ok_or_else(|| invalid_time("an interval cannot be limited to days or times"))?;
            return Self::every(Duration::from_secs(seconds), now);
        }
        let (times, doubt) = repeat.times_of_day()?;
        let mut readings = times.iter().filter_map(|time| Self::repeating_at(repeat, *time, now));
        match times.len() {
            1 => readings.next().ok_or_else(|| invalid_time("its parts do not add up to one repeat")),
            _ => Err(ambiguous_time(doubt, readings.map(|reading| reading.in_words("%-I:%M%P")))),
        }
    }

    /// The repeat at `time` after the start of each of its days.
    fn repeating_at(repeat: &Repeat, time: TimeDelta, now: DateTime<Tz>) -> Option<Self> {
        let (at, today) = (NaiveTime::MIN + time, now.date_naive());
        let next_day = time.num_days() > 0;
        let on =
            repeat.weekdays.map(|days| days.iter(Mon).map(|day| if next_day { day.succ() } else { day }).collect());
        let is_ahead = |date: &NaiveDate| at_wall_time(now.timezone(), date.and_time(at)) > now;
        let every_few_days = |days: u32, on: WeekdaySet| {
            let from = today.iter_days().filter(is_ahead).find(|date| on.contains(date.weekday()))?;
            Some(Self::Days { days: NonZeroU32::new(days)?, from, at })
        };
        let weekly = |on: WeekdaySet| Some(Self::Weekly { on: on.iter(Mon).collect(), at });
        let in_months = |months: u32, day: MonthDay, is_start: &dyn Fn(NaiveDate) -> bool| {
            let mut days = today.iter_days().take(DAYS_SEARCHED);
            let from = days.find(|date| day.is(*date) && is_start(*date) && is_ahead(date))?;
            Some(Self::Months(Months { months: NonZeroU32::new(months)?, from, day, at }))
        };
        let period = repeat.period.map(|period| (period.months, period.days));
        if let Some((nth, weekday)) = repeat.weekday_of_month {
            let is_all = on.is_none() && repeat.day().is_none() && !next_day;
            let (months, _) = period.filter(|(months, days)| is_all && months % 12 > 0 && *days == 0)?;
            return in_months(months, MonthDay::Weekday { nth, weekday }, &|_| true);
        }
        match (period, on, repeat.day()) {
            (None | Some((0, 1)), None, None) => weekly(WeekdaySet::ALL),
            (None | Some((0, 1 | 7)), Some(on), None) => weekly(on),
            (Some((0, 7)), None, None) => weekly(WeekdaySet::single(today.weekday())),
            (Some((0, days)), None, None) if days % 7 == 0 => every_few_days(days, WeekdaySet::single(today.weekday())),
            (Some((0, days)), None, None) => every_few_days(days, WeekdaySet::ALL),
            (Some((0, days)), Some(on), None) if days % 7 == 0 && on.len() == 1 => every_few_days(days, on),
            _ if next_day => None,
            (Some((1, 0)), None, None) => Some(Self::Monthly { day: today.day(), at }),
            (Some((12, 0)), None, None) => Some(Self::Yearly { month: today.month(), day: today.day(), at }),
            (None | Some((1, 0)), None, Some(Day::Date { month: None, day: day @ 1..=31, .. })) => {
                Some(Self::Monthly { day, at })
            }
            (None | Some((12, 0)), None, Some(Day::Date { year: None, month: Some(month), day })) => {
                NaiveDate::from_ymd_opt(LEAP_YEAR, month, day).map(|_| Self::Yearly { month, day, at })
            }
            (Some((months, 0)), None, None) => {
                let months = NonZeroU32::new(months)?;
                let from =
                    Some(today).filter(is_ahead).or(today.checked_add_months(chrono::Months::new(months.get())))?;
                Some(Self::Months(Months { months, from, day: MonthDay::Date(today.day()), at }))
            }
            (Some((months, 0)), None, Some(Day::Date { year: None, month, day })) => {
                NaiveDate::from_ymd_opt(LEAP_YEAR, month.unwrap_or(1), day)?;
                // Years need a month to count from.
                (month.is_some() || months % 12 > 0).then_some(())?;
                in_months(months, MonthDay::Date(day), &|date| month.is_none_or(|month| month == date.month()))
            }
            _ => None,
        }
    }
}
