//! Times as people say them. A text is read whole or refused; `docs/reference/times.md` has the rules.
//!
//! The text is split into [`words`], read into a [`phrase`] without looking at the clock, and only then
//! placed in time by [`resolve`].

pub(crate) mod clock;
pub(crate) mod day;
pub(crate) mod phrase;
mod resolve;
mod shorthand;
pub(crate) mod span;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use std::time::Duration;

use chrono::{DateTime, FixedOffset, NaiveDateTime, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;
use kit::{Error, Kind, Result};

use phrase::Phrase;
use span::Span;

/// Which way the caller looks from now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// For reminders and jobs: the next such time. The past is refused.
    Ahead,
    /// For `--since`: the latest such time, and of a day or a part of one its start. The future is refused.
    Back,
    /// For events: as `Ahead`, but a text that fixes its day, such as a full date or "yesterday", may be past.
    Either,
}

/// The moment that a text means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct When {
    /// The moment, in the zone of `now`.
    pub at: DateTime<Tz>,
    /// False if the text gave only a day ("friday", "in 3 days"), so that an event can last all day.
    pub has_clock_time: bool,
}

/// The moment that `text` means when it is said at `now`.
///
/// A refusal is a usage error whose candidates are the readings that the text leaves open.
pub fn parse(text: &str, now: DateTime<Tz>, outlook: Outlook) -> Result<When> {
    let when = match instant(text) {
        Some(at) => resolve::exactly(at.with_timezone(&now.timezone()), now, outlook),
        None => shorthand::check(text, outlook)
            .and_then(|()| words::read(text, Phrase::read))
            .and_then(|phrase| resolve::resolve(&phrase, now, outlook)),
    };
    when.map_err(|error| quoting(text, error))
}

/// Whether the zone can matter to `text`. It cannot for elapsed times and for instants with an offset.
pub fn needs_zone(text: &str) -> bool {
    instant(text).is_none() && !words::read(text, Phrase::read).is_ok_and(|phrase| phrase.is_elapsed())
}

/// Whether `text` names its day as "today", "tomorrow" and "yesterday" do.
pub fn counts_from_today(text: &str) -> bool {
    words::read(text, Phrase::read).is_ok_and(|phrase| matches!(phrase.day, Some(day::Day::FromToday(_))))
}

/// Whether `text` names a day or a weekday.
pub fn names_day(text: &str) -> bool {
    words::read(text, Phrase::read).is_ok_and(|phrase| phrase.names_day())
}

/// A length of time above zero: whatever [`kit::text::parse_duration`] takes, or words such as "an hour and a half".
pub fn duration(text: &str) -> Result<Duration> {
    let span = words::read(text, |words| {
        words.eat(&["for", "in"]);
        Ok(Span::read(words).filter(|_| words.is_done()))
    });
    let typed = |text: &str| kit::text::parse_duration(text).ok();
    let length = match span {
        // A month has no one length.
        Ok(Some(span)) => span.seconds().and_then(|seconds| typed(text).or_else(|| typed(&seconds.to_string()))),
        _ => typed(text),
    };
    length.filter(|length| !length.is_zero()).ok_or_else(|| {
        let error = refusal("expected a length of time above zero and up to a year, in weeks or less");
        quoting(text, error.hint("say it like 90s, 1h30m or \"an hour and a half\""))
    })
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

/// An ISO 8601 time with an offset, with or without seconds.
fn instant(text: &str) -> Option<DateTime<FixedOffset>> {
    let text = text.trim().trim_end_matches('.').to_ascii_uppercase();
    let text = text.strip_prefix("AT ").or_else(|| text.strip_prefix("ON ")).unwrap_or(&text).trim_start();
    // chrono would also take years of two digits, or of six.
    text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let without_seconds = |format| DateTime::parse_from_str(text, format).ok();
    text.parse().ok().or_else(|| ["%FT%R%#z", "%F %R%#z"].into_iter().find_map(without_seconds))
}

pub(crate) fn refusal(why: impl Into<String>) -> Error {
    Kind::Usage.error(why).hint("say it like \"in 20 minutes\", \"tomorrow 9am\" or \"March 3 at 17:30\"")
}

/// A refusal that offers the readings which a text leaves open.
pub(crate) fn choice(why: &str, readings: impl IntoIterator<Item = String>) -> Error {
    let error = refusal(why).candidates(readings);
    match error.candidates.first().map(|first| format!("say which you mean, as in \"{first}\"")) {
        Some(hint) => error.hint(hint),
        None => error,
    }
}

/// Starts an error's message with the text that it is about.
pub(crate) fn quoting(text: &str, error: Error) -> Error {
    let start: String = text.trim().chars().take(80).collect();
    error.about(format_args!("\"{}\"", kit::text::printable(&start)))
}
