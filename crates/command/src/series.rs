//! From the words for a repeat to the iCalendar rule of an event's series.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate};
use hass::calendar::Moment;
use kit::Kind;
use language::times::RepeatPeriod;

/// A repeat as it was given: in words, or as an iCalendar rule.
#[derive(Clone)]
pub struct Repeat {
    /// The repeat as it is shown to the user.
    pub said: String,
    rule: String,
    period: Option<RepeatPeriod>,
}

impl Repeat {
    /// Reads a period such as "weekly", or an iCalendar rule.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (said, period) = (text.trim().to_lowercase(), RepeatPeriod::spoken(text));
        let rule = match period {
            Some(RepeatPeriod::Days(days)) if days % 7 == 0 => every(days / 7, "WEEKLY"),
            Some(RepeatPeriod::Days(days)) => every(days, "DAILY"),
            Some(RepeatPeriod::Months(months)) if months % 12 == 0 => every(months / 12, "YEARLY"),
            Some(RepeatPeriod::Months(months)) => every(months, "MONTHLY"),
            None if ["weekdays", "every weekday"].contains(&&*said) => "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR".into(),
            None if said.contains("freq=") && !said.contains(char::is_whitespace) => {
                let rule = said.trim_start_matches("rrule:").to_uppercase();
                return Ok(Self { said: rule.clone(), rule, period });
            }
            None => {
                return Err(
                    "expected weekdays, a period such as weekly or \"every 3 months\", or an iCalendar rule".into()
                );
            }
        };
        Ok(Self { said, rule, period })
    }

    /// The rule of a series that begins at `start`. iCalendar wants `UNTIL` to have a time just if the start has one.
    pub fn rule_from(&self, start: Moment) -> kit::Result<String> {
        let rule = self.rule(start.day());
        let Some(until) = rule.split(';').find_map(|part| part.strip_prefix("UNTIL=")) else { return Ok(rule) };
        let compact = until.replace(['-', ':'], "");
        let (day, time) = compact.split_once('T').unwrap_or((&compact, "235959"));
        let last = NaiveDate::parse_from_str(day, "%Y%m%d").map_err(|_| {
            Kind::Usage.error(format!("UNTIL={until} is not a date")).hint("write it like UNTIL=20270316")
        })?;
        if last < start.day() {
            return Err(Kind::Usage.error("the series would end before it starts"));
        }
        let fitted = match start {
            Moment::Day(_) => day.to_owned(),
            Moment::At(_) => format!("{day}T{time}"),
        };
        Ok(rule.replace(&format!("UNTIL={until}"), &format!("UNTIL={fitted}")))
    }

    /// The rule of a series that begins on `first`. A plain one would skip the months that lack that day.
    fn rule(&self, first: NaiveDate) -> String {
        let Some(RepeatPeriod::Months(months)) = self.period else { return self.rule.clone() };
        let day = match (months % 12, first.month(), first.day()) {
            (0, 2, 29) | (1.., _, 31) => "-1",
            (1.., _, 30) => "28,29,30;BYSETPOS=-1",
            (1.., _, 29) => "28,29;BYSETPOS=-1",
            _ => return self.rule.clone(),
        };
        format!("{};BYMONTHDAY={day}", every(months, "MONTHLY"))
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

fn every(interval: u32, frequency: &str) -> String {
    if interval == 1 { format!("FREQ={frequency}") } else { format!("FREQ={frequency};INTERVAL={interval}") }
}

/// Whether two rules say the same, in whatever order.
pub fn is_same(a: &str, b: &str) -> bool {
    let parts = |rule: &str| -> BTreeSet<String> {
        rule.split(';').filter(|part| *part != "INTERVAL=1").map(Into::into).collect()
    };
    parts(a) == parts(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_series_takes_the_form_of_its_start() {
        let timed = Moment::At("2027-03-02T19:00:00+01:00".parse().unwrap());
        let rule = |until, start| Repeat::parse(&format!("FREQ=WEEKLY;UNTIL={until}")).unwrap().rule_from(start);
        for until in ["20270316", "2027-03-16", "20270316T235959"] {
            assert_eq!(rule(until, timed).unwrap(), "FREQ=WEEKLY;UNTIL=20270316T235959");
            assert_eq!(rule(until, Moment::Day(timed.day())).unwrap(), "FREQ=WEEKLY;UNTIL=20270316");
        }
        assert!(rule("20270301", timed).is_err() && rule("soon", timed).is_err());
    }

    #[test]
    fn periods_become_rules_that_skip_no_month() {
        for (text, first, rule) in [
            ("Fortnightly", "2027-01-31", "FREQ=WEEKLY;INTERVAL=2"),
            ("every 10 days", "2027-01-31", "FREQ=DAILY;INTERVAL=10"),
            ("every 3 months", "2027-01-15", "FREQ=MONTHLY;INTERVAL=3"),
            ("quarterly", "2027-01-31", "FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=-1"),
            ("every other year", "2027-01-31", "FREQ=YEARLY;INTERVAL=2"),
            ("every 2 years", "2028-02-29", "FREQ=MONTHLY;INTERVAL=24;BYMONTHDAY=-1"),
        ] {
            assert_eq!(Repeat::parse(text).unwrap().rule(first.parse().unwrap()), rule);
        }
        assert!(["hourly", "every 0 days", "every day at 9am"].iter().all(|text| Repeat::parse(text).is_err()));
    }
}
