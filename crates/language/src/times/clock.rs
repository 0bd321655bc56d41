//! Times of day: "17:30", "5 p.m.", "quarter to six", "in the evening".

use chrono::{NaiveTime, TimeDelta};
use kit::Result;

use super::errors::invalid_time;
use super::meanings::DayPart;
use super::words::WordCursor;
use crate::numbers::digits;
use crate::vocabulary::{look_up, times as terms};

/// Why an hour on a named day is refused.
pub const AM_OR_PM: &str = "the hour may be am or pm";
/// Why midnight on a named day is refused.
pub const START_OR_END: &str = "midnight may be the start of that day or its end";

/// A time of day as it was said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClockTime {
    time: NaiveTime,
    /// Nothing says am or pm, so the time twelve hours away is meant as well.
    twelve_hour: bool,
    /// The word "midnight", which may start a day or end it.
    pub is_midnight: bool,
    /// "5 to 6", which for an event may be its start and end.
    pub may_be_range: bool,
}

/// What stands before a time of day, which decides how much a bare number can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClockContext {
    Nothing,
    At,
    IsoDate,
}

impl ClockTime {
    pub fn read(words: &mut WordCursor, lead: ClockContext) -> Option<Self> {
        words.attempt(past_or_to).or_else(|| words.attempt(|words| plain(words, lead)))
    }

    fn exact(time: NaiveTime) -> Self {
        Self { time, twelve_hour: false, is_midnight: false, may_be_range: false }
    }

    /// What it can mean, each as the time since the start of the named day.
    fn readings(self) -> Vec<TimeDelta> {
        let other = self.twelve_hour.then(|| self.time + TimeDelta::hours(12));
        let mut readings: Vec<_> = other.into_iter().chain([self.time]).map(|time| time - NaiveTime::MIN).collect();
        readings.sort();
        readings
    }
}

/// "ten past six", "quarter to noon", "half seven".
fn past_or_to(words: &mut WordCursor) -> Option<ClockTime> {
    let in_digits = digits::<u32>(words.peek()).is_some();
    let (minutes, counted) = if words.eat(terms::QUARTER_HOUR) {
        (15, false)
    } else if words.eat(terms::THREE_QUARTERS) {
        (45, false)
    } else if words.eat(terms::HALF_HOUR) {
        words.eat(terms::AFTER_HALF_HOUR);
        return counted_from(words, 30, false);
    } else {
        (words.number().filter(|minutes| (1..60).contains(minutes))?, words.eat(terms::CLOCK_MINUTES))
    };
    if words.eat(terms::PAST_THE_HOUR) || counted && words.eat(terms::FROM) {
        return counted_from(words, minutes.into(), counted);
    }
    words.require(terms::TO_THE_HOUR)?;
    // Nobody tells the time as "9 to 5".
    (counted || minutes % 5 == 0).then_some(())?;
    let may_be_range = in_digits && !counted && minutes <= 12;
    counted_from(words, -i64::from(minutes), counted).map(|clock| ClockTime { may_be_range, ..clock })
}

/// So many minutes from the time that follows. That is a full hour, unless the word "minutes" was said.
fn counted_from(words: &mut WordCursor, minutes: i64, says_minutes: bool) -> Option<ClockTime> {
    let is_full_hour = |hour: &ClockTime| (hour.time - NaiveTime::MIN).num_seconds() % 3600 == 0;
    let hour = plain(words, ClockContext::At).filter(|hour| says_minutes || is_full_hour(hour))?;
    let is_midnight = hour.is_midnight && minutes > 0;
    Some(ClockTime { time: hour.time + TimeDelta::minutes(minutes), is_midnight, ..hour })
}

fn plain(words: &mut WordCursor, lead: ClockContext) -> Option<ClockTime> {
    if words.eat(terms::NOON) {
        return NaiveTime::from_hms_opt(12, 0, 0).map(ClockTime::exact);
    }
    if words.eat(terms::MIDNIGHT) {
        return Some(ClockTime { is_midnight: true, ..ClockTime::exact(NaiveTime::MIN) });
    }
    let first = words.peek();
    let with_h = words.attempt(|words| hour_h_minutes(words, lead));
    let (hour, minute, second) = with_h.or_else(|| words.take(figures)).or_else(|| spoken(words))?;
    let oclock = words.eat(terms::OCLOCK);
    let afternoon = words.attempt(|words| half_of_day(words, hour));
    let on_dial = (1..=12).contains(&hour);
    if let Some(hours) = afternoon {
        return NaiveTime::from_hms_opt(hour % 12 + hours, minute.unwrap_or(0), second)
            .filter(|_| on_dial)
            .map(ClockTime::exact);
    }
    let military = first.len() == 4 && digits::<u32>(first).is_some() && words.eat(terms::MILITARY_HOURS);
    // On its own, "15" may be minutes or a date, and "2030" a year.
    let doubtful = minute.is_none() && !on_dial || digits(first).is_some_and(|year: u32| (1970..2100).contains(&year));
    if doubtful && lead != ClockContext::At && !oclock && !military {
        return None;
    }
    let iso = lead == ClockContext::IsoDate && first.find(':') == Some(2);
    let military = military || with_h.is_some() && hour >= 10;
    let twelve_hour = on_dial && !(first.starts_with('0') || military || iso);
    NaiveTime::from_hms_opt(hour, minute.unwrap_or(0), second)
        .map(|time| ClockTime { twelve_hour, ..ClockTime::exact(time) })
}

/// The hours to add for what follows an hour: 0 for "am", 12 for "pm".
fn half_of_day(words: &mut WordCursor, hour: u32) -> Option<u32> {
    words.eat(&["."]);
    if let Some(hours) = words.one_of(&[(terms::AM, 0), (terms::PM, 12)]) {
        return Some(hours);
    }
    if words.eat(terms::AROUND_NOON) {
        return [(11, 0), (12, 12), (1, 12), (2, 12)].iter().find(|(near, _)| *near == hour).map(|(_, hours)| *hours);
    }
    if words.eat(terms::AROUND_MIDNIGHT) {
        return matches!(hour, 12 | 1..=3).then_some(0);
    }
    // The "a" of "9 a week from today" is an article.
    words.one_of(terms::HALF_OF_DAY_LETTERS).filter(|_| look_up(terms::UNITS, words.peek()).is_none())
}

/// `18h30`. On its own, `1h30` is more likely a length of time, and `18h30m` is one.
fn hour_h_minutes(words: &mut WordCursor, lead: ClockContext) -> Option<(u32, Option<u32>, u32)> {
    let hour = words.take(digits)?;
    words.require(terms::HOUR_SEPARATOR)?;
    let minute = words.take(|word| digits(word).filter(|_| word.len() == 2))?;
    let says_half = half_of_day(&mut { *words }, hour).is_some();
    (lead == ClockContext::At || hour >= 10 || says_half).then_some((hour, Some(minute), 0))
}

/// `17:30`, `17.30`, `17:30:15` or `1730`.
fn figures(word: &str) -> Option<(u32, Option<u32>, u32)> {
    if let Some(number) = digits::<u32>(word) {
        return (3..=4).contains(&word.len()).then_some((number / 100, Some(number % 100), 0));
    }
    let pair = |field: &str| digits(field).filter(|_| field.len() == 2);
    let (hour, rest) = word.split_once([':', '.']).filter(|(hour, _)| hour.len() <= 2)?;
    let (minute, second) = rest.split_once(':').unwrap_or((rest, "00"));
    let (second, fraction) = second.split_once('.').unwrap_or((second, "0"));
    digits::<u64>(fraction)?;
    Some((digits(hour)?, Some(pair(minute)?), pair(second)?))
}

/// "seven", "seven thirty", "7 30", "seven oh five", "eighteen hundred".
fn spoken(words: &mut WordCursor) -> Option<(u32, Option<u32>, u32)> {
    let hour = words.number()?;
    let minute = words.attempt(|words| {
        if hour > 12 && words.eat(terms::MILITARY_HUNDRED) {
            return Some(0);
        }
        let padded = words.eat(terms::LEADING_ZERO) || words.peek().starts_with('0');
        words.number().filter(|minute| *minute < 60 && padded == (*minute < 10))
    });
    Some((hour, minute, 0))
}

impl DayPart {
    pub fn named(word: &str) -> Option<Self> {
        look_up(terms::DAY_PARTS, word)
    }

    /// The hour that it starts at, for looking back.
    pub fn start(self) -> TimeDelta {
        TimeDelta::hours(match self {
            Self::Morning => 0,
            Self::Afternoon => 12,
            Self::Evening | Self::Night => 18,
        })
    }

    fn usual_hour(self) -> i64 {
        match self {
            Self::Morning => 9,
            Self::Afternoon => 15,
            Self::Evening => 18,
            Self::Night => 20,
        }
    }

    /// Where `time` falls in this part of a day, if it does. A night runs on into the next day.
    fn place(self, time: TimeDelta) -> Option<TimeDelta> {
        match (self, time.num_hours()) {
            (Self::Morning, 0..12) | (Self::Afternoon, 12..20) | (Self::Evening | Self::Night, 16..) => Some(time),
            (Self::Night, 0..6) => Some(time + TimeDelta::days(1)),
            _ => None,
        }
    }
}

/// What a clock time and a part of the day can mean together, each as the time since the start of the day.
pub fn times_of_day(clock: Option<ClockTime>, part: Option<DayPart>) -> Result<Vec<TimeDelta>> {
    let (clock, part) = match (clock, part) {
        (Some(clock), Some(part)) => (clock, part),
        (Some(clock), None) => return Ok(clock.readings()),
        (None, part) => return Ok(vec![TimeDelta::hours(part.unwrap_or(DayPart::Morning).usual_hour())]),
    };
    let mut times: Vec<_> = clock.readings().into_iter().filter_map(|time| part.place(time)).collect();
    // "Quarter to 6 tonight" is not just before dawn; only "4 at night" can be either.
    if times.len() == 2 && times[1].num_hours() == 17 {
        times.remove(0);
    }
    if times.is_empty() {
        return Err(invalid_time("that hour is not in that part of the day"));
    }
    Ok(times)
}
