//! Reading a whole text as a moment or as a length of time.

use std::time::Duration;

use chrono::{DateTime, FixedOffset};
use chrono_tz::Tz;
use kit::Result;

use super::errors::{about_text, invalid_time};
use super::moment::{ParsedTime, TimeDirection};
use super::phrase::TimePhrase;
use super::span::Span;
use super::{day, resolve, shorthand, words};
use crate::vocabulary::times as terms;

/// The moment that `text` means when it is said at `now`.
///
/// A refusal is a usage error whose candidates are the readings that the text leaves open.
pub fn parse(text: &str, now: DateTime<Tz>, direction: TimeDirection) -> Result<ParsedTime> {
    let when = match instant(text) {
        Some(at) => resolve::exactly(at.with_timezone(&now.timezone()), now, direction),
        None => shorthand::check(text, direction)
            .and_then(|()| words::read(text, TimePhrase::read))
            .and_then(|phrase| resolve::resolve(&phrase, now, direction)),
    };
    when.map_err(|error| about_text(text, error))
}

/// Whether the zone can matter to `text`. It cannot for elapsed times and for instants with an offset.
pub fn needs_zone(text: &str) -> bool {
    instant(text).is_none() && !words::read(text, TimePhrase::read).is_ok_and(|phrase| phrase.is_elapsed())
}

/// Whether `text` names its day as "today", "tomorrow" and "yesterday" do.
pub fn counts_from_today(text: &str) -> bool {
    words::read(text, TimePhrase::read)
        .is_ok_and(|phrase| matches!(phrase.day, Some(day::Day::FromToday(_))) && phrase.weekday_step.is_none())
}

/// Whether `text` has the form of a time, a repeat or a time by the sun. It may still be past, or have two meanings.
pub fn is_time(text: &str) -> bool {
    words::read(text, TimePhrase::read).is_ok()
        || super::repeat::Repeat::parse(text, |_| Ok(())).is_ok_and(|repeat| repeat.is_some())
        || super::sun::SunTime::is_named_in(text) && super::sun::SunTime::parse(text).is_ok()
}

/// Whether `text` names a day or a weekday.
pub fn names_day(text: &str) -> bool {
    words::read(text, TimePhrase::read).is_ok_and(|phrase| phrase.names_day())
}

/// A length of time above zero: whatever [`kit::text::parse_duration`] takes, or words such as "an hour and a half".
pub fn duration(text: &str) -> Result<Duration> {
    let span = words::read(text, |words| {
        words.eat(terms::BEFORE_DURATION);
        Ok(Span::read(words).filter(|_| words.is_done()))
    });
    let typed = |text: &str| kit::text::parse_duration(text).ok();
    let length = match span {
        // A month has no one length.
        Ok(Some(span)) => span.seconds().and_then(|seconds| typed(text).or_else(|| typed(&seconds.to_string()))),
        _ => typed(text),
    };
    length.filter(|length| !length.is_zero()).ok_or_else(|| {
        let error = invalid_time("expected a length of time above zero and up to a year, in weeks or less");
        about_text(text, error.hint("say it like 90s, 1h30m or \"an hour and a half\""))
    })
}

/// An ISO 8601 time with an offset, with or without seconds.
fn instant(text: &str) -> Option<DateTime<FixedOffset>> {
    let text = text.trim().trim_end_matches('.').to_lowercase();
    let bare = terms::BEFORE_INSTANT.iter().find_map(|word| text.strip_prefix(word)).unwrap_or(&text);
    let text = &bare.trim_start().to_ascii_uppercase();
    // chrono would also take years of two digits, or of six.
    text.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let without_seconds = |format| DateTime::parse_from_str(text, format).ok();
    text.parse().ok().or_else(|| ["%FT%R%#z", "%F %R%#z"].into_iter().find_map(without_seconds))
}
