//! The rule that makes an event a series.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate};

const NAMED: [(&str, &str); 6] = [
    ("daily", "FREQ=DAILY"),
    ("weekdays", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
    ("weekly", "FREQ=WEEKLY"),
    ("fortnightly", "FREQ=WEEKLY;INTERVAL=2"),
    ("monthly", "FREQ=MONTHLY"),
    ("yearly", "FREQ=YEARLY"),
];

/// A repeat as it was given: one of our words, or an iCalendar rule.
#[derive(Clone)]
pub(super) struct Repeat {
    pub said: String,
    rule: String,
}

impl Repeat {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_uppercase();
        let text = text.trim_start_matches("RRULE:");
        match NAMED.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
            Some((word, rule)) => Ok(Self { said: word.into(), rule: rule.into() }),
            None if text.contains("FREQ=") && !text.contains(char::is_whitespace) => {
                Ok(Self { said: text.into(), rule: text.into() })
            }
            None => Err("expected daily, weekdays, weekly, fortnightly, monthly, yearly, or an iCalendar rule".into()),
        }
    }

    /// The rule of a series that begins on `first`. A plain one would skip the months that lack that day.
    pub fn rule(&self, first: NaiveDate) -> String {
        match (self.said.as_str(), first.month(), first.day()) {
            ("monthly", _, 31) => "FREQ=MONTHLY;BYMONTHDAY=-1",
            ("monthly", _, 30) => "FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1",
            ("monthly", _, 29) => "FREQ=MONTHLY;BYMONTHDAY=28,29;BYSETPOS=-1",
            ("yearly", 2, 29) => "FREQ=MONTHLY;INTERVAL=12;BYMONTHDAY=-1",
            _ => &self.rule,
        }
        .to_owned()
    }

    /// How many days after `start` the first of the rule's weekdays comes.
    pub fn days_to_first(&self, start: NaiveDate) -> u64 {
        let days = self.rule.split(';').find_map(|part| part.strip_prefix("BYDAY="));
        let Some(days) = days.filter(|_| self.rule.contains("=WEEKLY") || self.rule.contains("=DAILY")) else {
            return 0;
        };
        let is_one =
            |day: NaiveDate| days.split(',').any(|code| day.weekday().to_string()[..2].eq_ignore_ascii_case(code));
        start.iter_days().take(7).position(is_one).unwrap_or_default() as u64
    }
}

/// Whether two rules say the same, in whatever order.
pub(super) fn is_same(a: &str, b: &str) -> bool {
    let parts = |rule: &str| -> BTreeSet<String> {
        rule.split(';').filter(|part| *part != "INTERVAL=1").map(Into::into).collect()
    };
    parts(a) == parts(b)
}
