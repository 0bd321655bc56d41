//! What a text says, before it is placed in time: its pieces, in any order and each at most once.

use chrono::Weekday;
use kit::Result;

use super::clock::{ClockContext, ClockTime};
use super::day::{Day, read_weekday, read_weekday_step, read_weekdays_from_now};
use super::meanings::{DayPart, ShiftKind, WeekQualifier};
use super::span::Span;
use super::words::WordCursor;
use crate::numbers::digits;
use crate::vocabulary::times as terms;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TimePhrase {
    pub shift: Option<Shift>,
    pub day: Option<Day>,
    pub weekday: Option<(WeekQualifier, Weekday)>,
    /// The weekday that is meant, counted from `day`: "the second friday after". Zero is the closest one.
    pub weekday_step: Option<(i32, Weekday)>,
    /// "Early" or "late" stands before the part of the day, so its usual hour does not apply.
    pub needs_clock: bool,
    pub clock: Option<ClockTime>,
    pub part: Option<DayPart>,
    /// "This time tomorrow".
    pub keeps_time: bool,
    /// The text is a lone number, with no word to say what it counts.
    pub is_bare_number: bool,
}

/// A move through time: "in 2 hours", "3 days ago", "a week from".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shift {
    pub span: Span,
    pub way: ShiftKind,
}

impl TimePhrase {
    /// Reads all the words.
    pub fn read(words: &mut WordCursor) -> Result<Self> {
        let mut phrase = Self::default();
        words.eat(terms::SINCE);
        let mut rest = *words;
        phrase.is_bare_number = rest.take(digits::<u32>).is_some() && rest.is_done();
        loop {
            if !phrase.read_piece(words) {
                return Err(words.not_understood());
            }
            if words.is_done() {
                return Ok(phrase);
            }
        }
    }

    /// Reads one more piece, unless the phrase has such a piece already.
    pub fn read_piece(&mut self, words: &mut WordCursor) -> bool {
        let readers = [
            Self::counted_weekday,
            Self::shift,
            Self::day,
            Self::weekday,
            Self::part,
            Self::same_time,
            Self::bare_span,
            Self::clock,
        ];
        words.add_to(self, &readers)
    }

    /// Whether it is elapsed time from now, and nothing else.
    pub fn is_elapsed(&self) -> bool {
        self.shift.is_some_and(|shift| shift.span.is_elapsed())
            && *self == Self { shift: self.shift, ..Self::default() }
    }

    pub fn names_day(&self) -> bool {
        self.day.is_some() || self.weekday.is_some()
    }

    pub fn names_time(&self) -> bool {
        self.clock.is_some() || self.part.is_some()
    }

    fn shift(&mut self, words: &mut WordCursor) -> Option<()> {
        let (span, way) = if words.eat(terms::NOW) {
            (Span::default(), ShiftKind::Unsaid)
        } else if words.eat(terms::THE_LAST) {
            // "Last week" is left unread: it may be seven days ago or the whole week before this one.
            let an_hour = |words: &mut WordCursor| Span::read_unit(words, 1.0).filter(|span| span.is_elapsed());
            (Span::read(words).or_else(|| an_hour(words))?, ShiftKind::Earlier)
        } else if words.eat(terms::IN) {
            words.eat(terms::SPAN_FILLERS);
            let span = Span::read_with_bare_minutes(words)?;
            words.eat(terms::FROM_NOW);
            (span, if words.eat(terms::FROM) { ShiftKind::FromDay } else { ShiftKind::Later })
        } else {
            let span = Span::read(words)?;
            let a_week_today =
                (span.days % 7 == 0 && terms::AFTER_WEEKS.contains(&words.peek())).then_some(ShiftKind::FromDay);
            let way = words.one_of(terms::AFTER_SPAN).or(a_week_today)?;
            // "Ten minutes after six" is a time of day.
            Some((span, way)).filter(|_| way != ShiftKind::FromDay || !span.is_elapsed())?
        };
        set_once(&mut self.shift, Shift { span, way })
    }

    /// "2h" as the whole text. "1730 hours" is left to be a time of day.
    fn bare_span(&mut self, words: &mut WordCursor) -> Option<()> {
        let mut rest = *words;
        let is_clock = ClockTime::read(&mut rest, ClockContext::Nothing).is_some() && rest.is_done();
        let span = Span::read(words).filter(|_| words.is_done() && !is_clock && *self == Self::default())?;
        set_once(&mut self.shift, Shift { span, way: ShiftKind::Unsaid })
    }

    fn day(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::ON);
        let is_iso = words.peek().find('-') == Some(4);
        set_once(&mut self.day, Day::read(words)?)?;
        if is_iso && self.clock.is_none() {
            self.clock = words.attempt(|words| {
                words.eat(terms::ISO_TIME_SEPARATOR);
                ClockTime::read(words, ClockContext::IsoDate)
            });
        }
        Some(())
    }

    fn counted_weekday(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::ON);
        let (step, day) = match read_weekdays_from_now(words) {
            Some(step) => (step, Day::FromToday(0)),
            None => (read_weekday_step(words)?, Day::read(words)?),
        };
        set_once(&mut self.day, day)?;
        set_once(&mut self.weekday_step, step)
    }

    fn weekday(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::ON);
        set_once(&mut self.weekday, read_weekday(words)?)
    }

    fn part(&mut self, words: &mut WordCursor) -> Option<()> {
        let (days, part) = if words.eat(terms::TONIGHT) {
            (Some(0), DayPart::Night)
        } else if words.eat(terms::LAST_NIGHT) {
            (Some(-1), DayPart::Night)
        } else {
            let today = words.eat(terms::THIS_PART);
            words.eat(terms::BEFORE_PART);
            self.needs_clock = words.eat(terms::EARLY_OR_LATE);
            let part = words.take(DayPart::named)?;
            words.attempt(|words| words.require(terms::OF).filter(|()| !words.is_done()));
            (today.then_some(0), part)
        };
        if let Some(day) = days.map(Day::FromToday).filter(|day| self.day != Some(*day)) {
            set_once(&mut self.day, day)?;
        }
        set_once(&mut self.part, part)
    }

    fn same_time(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::AT);
        words.require(terms::SAME_TIME).map(|()| self.keeps_time = true)
    }

    fn clock(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::FOR);
        let at = words.eat(terms::BEFORE_CLOCK) | words.eat(terms::CLOCK_FILLERS);
        set_once(&mut self.clock, ClockTime::read(words, if at { ClockContext::At } else { ClockContext::Nothing })?)?;
        words.eat(terms::AFTER_CLOCK);
        Some(())
    }
}

/// Sets a piece, and fails if it was set already.
pub fn set_once<T>(slot: &mut Option<T>, value: T) -> Option<()> {
    slot.replace(value).is_none().then_some(())
}
