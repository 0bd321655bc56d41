//! Times as commands take and show them.

use chrono::{DateTime, NaiveDate, SecondsFormat, SubsecRound, TimeZone, Utc};
use chrono_tz::Tz;
use kit::Result;
use language::times::{self, TimeDirection};
use output::Cell;
use serde::{Serialize, Serializer};

use crate::context::Context;

impl Context {
    /// The present time in a zone.
    pub fn now_in(&self, zone: Tz) -> DateTime<Tz> {
        self.env.now().with_timezone(&zone)
    }
}

/// A moment in the zone that it is shown in. In JSON and in a pipe it is RFC 3339, to the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub DateTime<Tz>);

impl Timestamp {
    /// `time` as it is shown in `zone`.
    pub fn new(time: DateTime<impl TimeZone>, zone: Tz) -> Self {
        Self(time.with_timezone(&zone))
    }

    /// In RFC 3339.
    pub fn exact(self) -> String {
        self.0.to_rfc3339_opts(SecondsFormat::Secs, false)
    }

    /// Such as `Sat 2 Jan 2027 17:00 CET`, with the seconds if there are any.
    pub fn spelt_out(self) -> String {
        let is_whole = self.0.trunc_subsecs(0).timestamp() % 60 == 0;
        self.0.format(if is_whole { "%a %-d %b %Y %H:%M %Z" } else { "%a %-d %b %Y %H:%M:%S %Z" }).to_string()
    }

    /// Such as `tomorrow at 5:30 PM`.
    pub fn spoken(self, now: DateTime<Utc>) -> String {
        let today = now.with_timezone(&self.0.timezone()).date_naive();
        format!("{} at {}", spoken_day(self.0.date_naive(), today), self.0.format("%-I:%M %p"))
    }

    /// Exact in a pipe, and spelt out on a terminal.
    pub fn cell(self) -> Cell {
        Cell::from(self.exact()).for_people(self.spelt_out())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.exact())
    }
}

/// A day as it is said: `today`, `tomorrow`, `on Monday 4 January`.
pub fn spoken_day(day: NaiveDate, today: NaiveDate) -> String {
    match (day - today).num_days() {
        0 => "today".into(),
        1 => "tomorrow".into(),
        _ => day.format("on %A %-d %B").to_string(),
    }
}

/// The moment that `--since` means.
pub fn since(text: &str, now: DateTime<Tz>) -> Result<DateTime<Utc>> {
    Ok(past(text, now).map_err(|error| error.about("--since"))?.to_utc())
}

/// The moment that `text` means to someone who looks back.
pub fn past(text: &str, now: DateTime<Tz>) -> Result<DateTime<Tz>> {
    let hint = "say it like 2h, \"7 days ago\", yesterday or \"last monday\"";
    let hinted = |error: kit::Error| if error.candidates.is_empty() { error.hint(hint) } else { error };
    Ok(times::parse(text, now, TimeDirection::Back).map_err(hinted)?.at)
}
