//! Recurrence rules (RFC 5545) with `FREQ`, `INTERVAL`, `COUNT`, `UNTIL`, plain `BYDAY`, and `BYMONTHDAY` with `BYSETPOS=-1`.

use chrono::{Datelike, NaiveDate, Weekday};

#[derive(Clone, Copy)]
enum Frequency {
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

#[derive(Clone)]
pub struct RecurrenceRule {
    frequency: Frequency,
    interval: i64,
    count: usize,
    weekdays: Vec<Weekday>,
    /// Days of the month; below zero from its end.
    month_days: Vec<i32>,
    /// Whether only the last of those that a month has counts.
    only_last: bool,
    /// The last day on which it may fall.
    pub until: NaiveDate,
}

impl RecurrenceRule {
    pub const ONCE: Self = Self {
        frequency: Frequency::Daily,
        interval: 1,
        count: 1,
        weekdays: Vec::new(),
        month_days: Vec::new(),
        only_last: false,
        until: NaiveDate::MAX,
    };

    pub fn parse(text: &str) -> Option<Self> {
        let mut rule = Self { count: usize::MAX, ..Self::ONCE };
        for part in text.split(';') {
            match part.split_once('=')? {
                ("FREQ", "DAILY") => rule.frequency = Frequency::Daily,
                ("FREQ", "WEEKLY") => rule.frequency = Frequency::Weekly,
                ("FREQ", "MONTHLY") => rule.frequency = Frequency::Monthly,
                ("FREQ", "YEARLY") => rule.frequency = Frequency::Yearly,
                ("INTERVAL", every) => rule.interval = every.parse().ok().filter(|every| *every > 0)?,
                ("COUNT", count) => rule.count = count.parse().ok()?,
                ("UNTIL", end) => rule.until = NaiveDate::parse_from_str(end.get(..8)?, "%Y%m%d").ok()?,
                ("BYDAY", days) => rule.weekdays = days.split(',').map(weekday).collect::<Option<_>>()?,
                ("BYMONTHDAY", days) => {
                    rule.month_days = days.split(',').map(|day| day.parse().ok()).collect::<Option<_>>()?
                }
                ("BYSETPOS", "-1") if text.contains("BYMONTHDAY=") => rule.only_last = true,
                _ => return None,
            }
        }
        text.contains("FREQ=").then_some(rule)
    }

    /// The days on which a series that begins on `first` falls, up to and including `last`.
    pub fn days(&self, first: NaiveDate, last: NaiveDate) -> impl Iterator<Item = NaiveDate> {
        let in_range = first.iter_days().take_while(move |day| *day <= last.min(self.until));
        in_range.filter(move |day| self.falls_on(first, *day)).take(self.count)
    }

    fn is_month_day(&self, day: NaiveDate) -> bool {
        let (length, today) = (i32::from(day.num_days_in_month()), day.day() as i32);
        let mut days =
            self.month_days.iter().map(|n| if *n < 0 { length + 1 + n } else { *n }).filter(|n| *n <= length);
        if self.only_last { days.max() == Some(today) } else { days.any(|n| n == today) }
    }

    fn falls_on(&self, first: NaiveDate, day: NaiveDate) -> bool {
        let days = (day - first).num_days();
        let months = i64::from((day.year() - first.year()) * 12 + day.month() as i32 - first.month() as i32);
        let (periods, is_usual_day) = match self.frequency {
            Frequency::Daily => (days, true),
            Frequency::Weekly => ((days + i64::from(first.weekday().num_days_from_monday())) / 7, days % 7 == 0),
            Frequency::Monthly if !self.month_days.is_empty() => (months, self.is_month_day(day)),
            Frequency::Monthly => (months, day.day() == first.day()),
            Frequency::Yearly => (months / 12, months % 12 == 0 && day.day() == first.day()),
        };
        let is_the_day = if self.weekdays.is_empty() { is_usual_day } else { self.weekdays.contains(&day.weekday()) };
        is_the_day && periods % self.interval == 0
    }
}

fn weekday(code: &str) -> Option<Weekday> {
    let index = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"].iter().position(|day| *day == code)?;
    Weekday::try_from(index as u8).ok()
}
