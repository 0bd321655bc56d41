//! Runs that are counted in months: "every 3 months", "every 2 years", "the last friday of every month".

use std::num::NonZeroU32;

use chrono::{Datelike, NaiveDate, NaiveTime, Weekday};
use serde::{Deserialize, Serialize};

use super::days::is_day;

/// A run on one day of every so many months.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Months {
    /// The months between runs; 24 for every other year.
    pub months: NonZeroU32,
    /// The day of the first run.
    pub from: NaiveDate,
    /// The day of the month.
    pub day: MonthDay,
    /// The wall time.
    pub at: NaiveTime,
}

/// A day of the month.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum MonthDay {
    /// From 1 to 31. A shorter month runs on its last day.
    Date(u32),
    /// Such as the second Monday.
    Weekday {
        /// From 1 to 4, or -1 for the last.
        nth: i32,
        /// The day of the week.
        weekday: Weekday,
    },
}

impl MonthDay {
    /// Whether `date` is this day of its month.
    pub(super) fn is(self, date: NaiveDate) -> bool {
        match self {
            Self::Date(day) => is_day(date, day),
            Self::Weekday { weekday, .. } if weekday != date.weekday() => false,
            Self::Weekday { nth: -1, .. } => date.day() + 7 > date.num_days_in_month().into(),
            Self::Weekday { nth, .. } => nth <= 4 && nth == date.day0() as i32 / 7 + 1,
        }
    }
}

impl Months {
    /// The days of a few runs in a row, among them the first two that are not before `start`.
    pub(super) fn dates_from(&self, start: NaiveDate) -> impl Iterator<Item = NaiveDate> {
        let (step, passed) = (self.months.get(), month_number(start) - month_number(self.from));
        let done = u32::try_from(passed).unwrap_or(0) / step;
        (done..done + 3).filter_map(move |run| {
            let month = self.from.with_day(1)?.checked_add_months(chrono::Months::new(run.checked_mul(step)?))?;
            let mut days = month.iter_days().take(month.num_days_in_month().into());
            days.find(|date| self.day.is(*date)).filter(|date| *date >= self.from)
        })
    }
}

fn month_number(date: NaiveDate) -> i32 {
    date.year() * 12 + date.month0() as i32
}
