//! Moments in time, and the direction in which one is looked for.

use chrono::{DateTime, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;

/// Whether a time is expected in the future or in the past.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeDirection {
    /// For reminders and jobs: the next such time. The past is refused.
    Ahead,
    /// For `--since`: the latest such time, and of a day or a part of one its start. The future is refused.
    Back,
    /// For events: as `Ahead`, but a text that fixes its day, such as a full date or "yesterday", may be past.
    Either,
}

/// The moment that a text means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ParsedTime {
    /// The moment, in the zone of `now`.
    pub at: DateTime<Tz>,
    /// False if the text gave only a day ("friday", "in 3 days"), so that an event can last all day.
    pub has_clock_time: bool,
}

/// The moment when clocks in `zone` show `wall`.
///
/// A time that a clock change skips moves forward by the gap, and one that it repeats takes the first.
pub fn at_wall_time(zone: Tz, wall: NaiveDateTime) -> DateTime<Tz> {
    zone.from_local_datetime(&wall).earliest().unwrap_or_else(|| {
        let before_gap = zone.offset_from_utc_datetime(&(wall - TimeDelta::days(1))).fix();
        zone.from_utc_datetime(&(wall - before_gap))
    })
}
