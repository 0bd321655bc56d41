//! The kinds of recurrence, and the next run of each.

use std::num::NonZeroU32;
use std::time::Duration;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime, SubsecRound, TimeDelta, Utc, Weekday};
use chrono_tz::Tz;
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use kit::{Kind, Result};
use language::times::{about_text, at_wall_time};
use serde::{Deserialize, Serialize};

use super::days::{DAYS_SEARCHED, is_day};
use super::months::Months;
use super::sun::Sun;
use crate::is_in_range;

/// The times at which something runs. Wall times are read in the zone given to [`Self::next_after`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Recurrence {
    /// One run.
    Once {
        /// Its moment.
        #[serde(deserialize_with = "instant")]
        at: DateTime<FixedOffset>,
    },
    /// A fixed elapsed time apart, counted from the first run so that late runs cause no drift.
    Interval {
        /// The time between runs.
        seconds: NonZeroU32,
        /// The first run.
        #[serde(deserialize_with = "instant")]
        from: DateTime<FixedOffset>,
    },
    /// A cron expression of five fields.
    Cron {
        /// Such as `30 7 * * mon-fri` or `@daily`.
        expression: String,
    },
    /// Every so many days.
    Days {
        /// The days between runs; 14 for every other week.
        days: NonZeroU32,
        /// The day of the first run.
        from: NaiveDate,
        /// The wall time.
        at: NaiveTime,
    },
    /// On some days of every week.
    Weekly {
        /// The days.
        on: Vec<Weekday>,
        /// The wall time.
        at: NaiveTime,
    },
    /// On a day of every month.
    Monthly {
        /// From 1 to 31. A shorter month runs on its last day.
        day: u32,
        /// The wall time.
        at: NaiveTime,
    },
    /// Every so many months, or on a weekday of the month.
    Months(Months),
    /// On a date of every year.
    Yearly {
        /// From 1 to 12.
        month: u32,
        /// From 1. February 29 is the 28th in other years.
        day: u32,
        /// The wall time.
        at: NaiveTime,
    },
    /// Around sunrise or sunset.
    Sun(Sun),
}

impl Recurrence {
    /// One run, at `at`.
    pub fn once(at: DateTime<Tz>) -> Self {
        Self::Once { at: at.fixed_offset() }
    }

    /// A run every `interval`, the first of them one interval after `now`.
    pub fn every(interval: Duration, now: DateTime<Tz>) -> Result<Self> {
        let whole = u32::try_from(interval.as_secs()).ok().filter(|_| interval.subsec_nanos() == 0);
        let seconds = whole.and_then(NonZeroU32::new).ok_or_else(|| {
            Kind::Usage.error("an interval is a whole number of seconds, at least one").hint("say it like 90s or 2h")
        })?;
        Ok(Self::Interval { seconds, from: (now + interval).fixed_offset() })
    }

    /// A cron expression. One that never fires is refused.
    pub fn cron(text: &str) -> Result<Self> {
        let cron = Self::Cron { expression: text.split_whitespace().collect::<Vec<_>>().join(" ") };
        let hint = "give minute, hour, day, month and weekday, as in \"30 7 * * mon-fri\"";
        cron.check().map_err(|error| about_text(text, error.hint(hint)))?;
        Ok(cron)
    }

    /// Says why a recurrence, perhaps edited by hand, never runs. [`Self::next_after`] gives `None` for such a one.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Once { .. } => return Ok(()),
            Self::Cron { expression } => parse_cron(expression).map(drop)?,
            Self::Sun(sun) => sun.place().map(drop)?,
            _ => {}
        }
        let first = self.next_after(DateTime::UNIX_EPOCH, Tz::UTC);
        first.map(drop).ok_or_else(|| Kind::Usage.error("there is no such day, so it would never run"))
    }

    /// The first run strictly after `after`.
    pub fn next_after(&self, after: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let local = after.with_timezone(&zone);
        // A clock change late in the evening can push yesterday's run into today.
        let yesterday = local.date_naive().pred_opt()?;
        let run_on = |date: NaiveDate, at: &NaiveTime| {
            is_in_range(&date).then(|| at_wall_time(zone, date.and_time(*at)).to_utc()).filter(|run| *run > after)
        };
        let first_day = |at: &NaiveTime, is_due: &dyn Fn(NaiveDate) -> bool| {
            yesterday.iter_days().take(DAYS_SEARCHED).filter(|date| is_due(*date)).find_map(|date| run_on(date, at))
        };
        match self {
            Self::Once { at } => Some(at.to_utc()).filter(|at| *at > after),
            Self::Interval { from, .. } if *from > after => Some(from.to_utc()),
            Self::Interval { seconds, from } => {
                let (from, step) = (from.to_utc(), i64::from(seconds.get()));
                from.checked_add_signed(TimeDelta::try_seconds(((after - from).num_seconds() / step + 1) * step)?)
            }
            Self::Cron { expression } => {
                let run = parse_cron(expression).ok()?.find_next_occurrence(&local.trunc_subsecs(0), false);
                run.ok().map(|run| run.to_utc())
            }
            Self::Days { days, from, at } => {
                let step = i64::from(days.get());
                let done = (yesterday - *from).num_days().max(0) / step;
                (done..done + 4).find_map(|run| run_on(from.checked_add_signed(TimeDelta::days(run * step))?, at))
            }
            Self::Weekly { on, at } => first_day(at, &|date| on.contains(&date.weekday())),
            Self::Monthly { day, at } => first_day(at, &|date| is_day(date, *day)),
            Self::Months(months) => months.dates_from(yesterday).find_map(|date| run_on(date, &months.at)),
            Self::Yearly { month, day, at } => first_day(at, &|date| date.month() == *month && is_day(date, *day)),
            Self::Sun(sun) => sun.next_after(after, zone),
        }
    }

    /// The latest run after `after` and no later than `until`: the one to catch up on after downtime.
    ///
    /// It halves the time between them, so a year of missed runs costs a few dozen steps.
    pub fn last_until(&self, after: DateTime<Utc>, until: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let next = |after| self.next_after(after, zone).filter(|run| *run <= until);
        let (mut last, mut none_after) = (next(after)?, until);
        while let Some(following) = next(last) {
            let middle = following + (none_after - following) / 2;
            match next(middle) {
                Some(run) => last = run,
                None => (last, none_after) = (following, middle),
            }
        }
        Some(last)
    }
}

fn instant<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<DateTime<FixedOffset>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let expected = "needs a date, a time with seconds and an offset, as in 2030-01-31T17:00:00+01:00";
    text.parse().ok().filter(is_in_range).ok_or_else(|| serde::de::Error::custom(format!("{text:?} {expected}")))
}

pub(super) fn parse_cron(expression: &str) -> Result<Cron> {
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        // `5/15`, which most crons take.
        .sloppy_ranges(true)
        // Otherwise a clock change skips or doubles the 02:30 of `30 2,14 * * *`.
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build();
    parser.parse(expression).map_err(|why| Kind::Usage.error(format!("not a cron expression: {why}")))
}
