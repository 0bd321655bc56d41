//! Recurrences in plain words.

use std::fmt;

use chrono::{Datelike, Month, NaiveDate, NaiveTime, Timelike, Weekday, WeekdaySet};
use kit::text::count;
use language::times::{SunEvent, WEEKEND, WORKING_DAYS};

use super::months::{MonthDay, Months};
use super::rule::{Recurrence, parse_cron};
use super::sun::Sun;

impl fmt::Display for Recurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.in_words("%R"))
    }
}

impl Recurrence {
    /// The words, with wall times written in the `strftime` format `clock`.
    pub(super) fn in_words(&self, clock: &str) -> String {
        let time = |at: &NaiveTime| at.format(if at.second() == 0 { clock } else { "%T" }).to_string();
        match self {
            Self::Once { at } => format!("once, on {} at {}", at.format("%a %F"), time(&at.time())),
            Self::Interval { seconds, .. } => every(&length(seconds.get())),
            Self::Cron { expression } => match parse_cron(expression) {
                Ok(cron) => format!("cron {expression}: {}", cron.describe().trim_end_matches('.')),
                Err(_) => format!("cron {expression}"),
            },
            Self::Days { days, from, at } if days.get() % 7 == 0 => {
                let weeks = every(&count(days.get() as usize / 7, "week"));
                format!("{weeks} on {} at {}", weekday_name(from.weekday()), time(at))
            }
            Self::Days { days, at, .. } => format!("{} at {}", every(&count(days.get() as usize, "day")), time(at)),
            Self::Weekly { on, at } => format!("every {} at {}", weekdays(on), time(at)),
            Self::Monthly { day, at } => format!("every month on the {} at {}", ordinal(*day), time(at)),
            Self::Months(months) => format!("{} at {}", in_months(months), time(&months.at)),
            Self::Yearly { month, day, at } => {
                let name = u8::try_from(*month).ok().and_then(|month| Month::try_from(month).ok());
                format!("every year on {} {day} at {}", name.map_or("?", |month| month.name()), time(at))
            }
            Self::Sun(sun) => around_sun(sun),
        }
    }
}

fn in_months(Months { months, from, day, .. }: &Months) -> String {
    let months = months.get() as usize;
    let day = match *day {
        MonthDay::Date(day) if months.is_multiple_of(12) => {
            return format!("{} on {} {day}", every(&count(months / 12, "year")), from.format("%B"));
        }
        MonthDay::Date(day) => ordinal(day),
        MonthDay::Weekday { nth, weekday } => {
            format!("{} {}", u32::try_from(nth).map_or_else(|_| "last".into(), ordinal), weekday_name(weekday))
        }
    };
    format!("{} on the {day}", every(&count(months, "month")))
}

fn around_sun(Sun { event, offset_seconds, on, .. }: &Sun) -> String {
    let days = if on.is_empty() { "day".to_owned() } else { weekdays(on) };
    let offset = match offset_seconds {
        0 => "at".to_owned(),
        ..0 => format!("{} before", length(offset_seconds.unsigned_abs())),
        _ => format!("{} after", length(offset_seconds.unsigned_abs())),
    };
    format!("every {days} {offset} {}", if *event == SunEvent::Sunrise { "sunrise" } else { "sunset" })
}

fn every(period: &str) -> String {
    format!("every {}", period.strip_prefix("1 ").unwrap_or(period))
}

/// In the largest unit that leaves no remainder.
fn length(seconds: u32) -> String {
    let whole = [(3600, "hour"), (60, "minute")].into_iter().find(|(size, _)| seconds.is_multiple_of(*size));
    let (size, unit) = whole.unwrap_or((1, "second"));
    count((seconds / size) as usize, unit)
}

fn weekdays(on: &[Weekday]) -> String {
    let days: WeekdaySet = on.iter().copied().collect();
    let names: Vec<_> = days.iter(Weekday::Mon).map(weekday_name).collect();
    match &names[..] {
        _ if days == WeekdaySet::ALL => "day".to_owned(),
        _ if days == WORKING_DAYS => "weekday".to_owned(),
        _ if days == WEEKEND => "weekend".to_owned(),
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}

fn weekday_name(day: Weekday) -> String {
    // chrono spells a weekday out only as part of a date.
    NaiveDate::from_isoywd_opt(2000, 1, day).map(|date| date.format("%A").to_string()).unwrap_or_default()
}

fn ordinal(day: u32) -> String {
    let ending = match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{day}{ending}")
}
