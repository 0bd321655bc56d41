//! Times as commands take and show them.

use chrono::{DateTime, SecondsFormat, SubsecRound, TimeZone, Utc};
use chrono_tz::Tz;
use kit::Result;
use kit::output::Cell;
use schedule::when::{self, Outlook};
use serde::{Serialize, Serializer};

/// A moment in the zone that it is shown in. In JSON and in a pipe it is RFC 3339, to the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(pub DateTime<Tz>);

impl Stamp {
    pub fn new(time: DateTime<impl TimeZone>, zone: Tz) -> Self {
        Self(time.with_timezone(&zone))
    }

    pub fn exact(self) -> String {
        self.0.to_rfc3339_opts(SecondsFormat::Secs, false)
    }

    /// Such as `Sat 2 Jan 2027 17:00 CET`, with the seconds if there are any.
    pub fn spelt_out(self) -> String {
        let is_whole = self.0.trunc_subsecs(0).timestamp() % 60 == 0;
        self.0.format(if is_whole { "%a %-d %b %Y %H:%M %Z" } else { "%a %-d %b %Y %H:%M:%S %Z" }).to_string()
    }

    pub fn cell(self) -> Cell {
        Cell::from(self.exact()).for_people(self.spelt_out())
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.exact())
    }
}

/// The present, in a zone.
pub(crate) fn now(zone: Tz) -> DateTime<Tz> {
    Utc::now().with_timezone(&zone)
}

/// The moment that `--since` means.
pub(crate) fn since(text: &str, zone: Tz) -> Result<DateTime<Utc>> {
    Ok(when::parse(text, now(zone), Outlook::Back).map_err(|error| error.about("--since"))?.at.to_utc())
}
