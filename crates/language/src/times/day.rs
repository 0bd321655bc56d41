//! Days: "tomorrow", "this friday", "the 21st of August", "2026-03-18".

use chrono::{Datelike, Months, NaiveDate, TimeDelta, Weekday};

use super::meanings::WeekQualifier;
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
}

impl Day {
    pub(super) fn read(words: &mut WordCursor) -> Option<Self> {
        words
            .one_of(terms::NEAR_DAYS)
            .map(Self::FromToday)
            .or_else(|| words.take(in_figures))
            .or_else(|| words.attempt(month_first))
            .or_else(|| words.attempt(day_first))
    }

    /// Whether it means one day, whichever way the caller looks.
    pub(super) fn is_fixed(self) -> bool {
        matches!(self, Self::FromToday(_) | Self::Date { year: Some(_), .. })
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
            Self::Date { day, .. } => {
                (0..=4).filter_map(|months| (today - Months::new(2) + Months::new(months)).with_day(day)).collect()
            }
            Self::Slashed { .. } => Vec::new(),
        }
    }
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

fn month_first(words: &mut WordCursor) -> Option<Day> {
    let month = words.take(month_named)?;
    words.eat(terms::THE);
    let day = words.ordinal().or_else(|| words.number())?;
    Some(Day::Date { year: words.take(year), month: Some(month), day })
}

fn day_first(words: &mut WordCursor) -> Option<Day> {
    words.eat(terms::THE);
    let ordinal = words.ordinal();
    let day = ordinal.or_else(|| words.number())?;
    let month = words.attempt(|words| {
        words.eat(terms::OF);
        words.take(month_named)
    });
    month.or(ordinal)?;
    Some(Day::Date { year: month.and_then(|_| words.take(year)), month, day })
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
