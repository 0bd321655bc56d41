//! Times by the sun: "sunset", "sunset-30m", "weekdays an hour before sunrise".

use chrono::WeekdaySet;
use kit::Result;

use super::errors::{about_text, invalid_time};
use super::meanings::SunEvent;
use super::repeat::{is_repeat, read_weekdays};
use super::span::Span;
use super::words::{self, WordCursor};
use crate::vocabulary::times as terms;

const LONGEST_OFFSET: u64 = 12 * 3600;

/// A time at or around each sunrise or sunset.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SunTime {
    /// What it follows.
    pub event: SunEvent,
    /// How long after the event it is. A negative offset is before the event.
    pub offset_seconds: i32,
    /// The days on which it counts. The empty set means every day.
    pub weekdays: WeekdaySet,
}

impl SunTime {
    /// Whether `text` names sunrise or sunset, so that the caller needs to know where the house is.
    pub fn is_named_in(text: &str) -> bool {
        words::read(text, |words| Ok(words.anywhere(|words| words.one_of(terms::SUN_EVENTS).is_some())))
            .unwrap_or(false)
    }

    /// Reads the whole of `text`.
    pub fn parse(text: &str) -> Result<Self> {
        let hint = "say it like sunset, sunrise+15m or \"weekdays 30 minutes before sunset\"";
        words::read(text, read).map_err(|error| about_text(text, error.hint(hint)))
    }
}

fn read(words: &mut WordCursor) -> Result<SunTime> {
    let repeats = is_repeat(words);
    let days_before = words.attempt(days);
    let (event, sign, span) = words.attempt(event_and_offset).ok_or_else(|| words.not_understood())?;
    let on = days_before.or_else(|| words.attempt(days)).unwrap_or_default();
    if !words.is_done() {
        return Err(words.not_understood());
    }
    if on.len() == 1 && !repeats {
        return Err(invalid_time("a time by the sun repeats, so its day needs \"every\" before it"));
    }
    let seconds = span.seconds().filter(|seconds| *seconds <= LONGEST_OFFSET);
    let offset_seconds = sign * seconds.ok_or_else(|| invalid_time("the offset is at most 12 hours"))? as i32;
    Ok(SunTime { event, offset_seconds, weekdays: on })
}

/// Empty for every day.
fn days(words: &mut WordCursor) -> Option<WeekdaySet> {
    if words.eat(terms::EVERY_DAY) {
        return Some(WeekdaySet::EMPTY);
    }
    let every = words.eat(terms::EVERY);
    read_weekdays(words).or(every.then_some(WeekdaySet::EMPTY))
}

fn event_and_offset(words: &mut WordCursor) -> Option<(SunEvent, i32, Span)> {
    words.eat(terms::AT);
    if let Some(span) = Span::read(words) {
        let sign = words.one_of(terms::OFFSET_BEFORE_SUN)?;
        return Some((words.one_of(terms::SUN_EVENTS)?, sign, span));
    }
    let event = words.one_of(terms::SUN_EVENTS)?;
    match words.one_of(terms::OFFSET_AFTER_SUN) {
        Some(sign) => Some((event, sign, Span::read_with_bare_minutes(words)?)),
        None => Some((event, 0, Span::default())),
    }
}
