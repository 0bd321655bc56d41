//! Repeats as people say them: "every weekday at 7:30am", "the 1st of every month".

use chrono::{TimeDelta, Weekday, WeekdaySet};
use kit::{Error, Result};

use super::clock::{AM_OR_PM, START_OR_END, times_of_day};
use super::day::{Day, read_weekdays_from_now};
use super::errors::about_text;
use super::meanings::DayPart;
use super::phrase::{TimePhrase, set_once};
use super::span::Span;
use super::words::{self, WordCursor, weekday_named};
use crate::vocabulary::{look_up, times as terms};

const MONTH: Span = Span { months: 1, days: 0, elapsed: 0 };

const QUARTER: Span = Span { months: 3, days: 0, elapsed: 0 };

const HINT: &str = "say it like \"every weekday at 7:30am\", \"every 2 hours\" or \"every month on the 1st\"";

/// The time between the days of a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RepeatPeriod {
    /// So many days; 7 for a week.
    Days(u32),
    /// So many months; 12 for a year.
    Months(u32),
}

impl RepeatPeriod {
    /// A text that is a period and no more: "weekly", "every 3 months".
    pub fn spoken(text: &str) -> Option<Self> {
        match words::read(text, |words| Ok(read_period(words).filter(|_| words.is_done()))).ok()?? {
            Span { months: 0, days: days @ 1.., elapsed: 0 } => Some(Self::Days(days)),
            Span { months: months @ 1.., days: 0, elapsed: 0 } => Some(Self::Months(months)),
            _ => None,
        }
    }
}

fn read_period(words: &mut WordCursor) -> Option<Span> {
    if words.eat(terms::OF_THE_MONTH) {
        return Some(MONTH);
    }
    if !words.eat(terms::BEFORE_PERIOD) {
        return Span::default().plus(1.0, words.one_of(terms::ADVERBS)?);
    }
    if words.eat(terms::OTHER) {
        let fortnight = read_weekdays(&mut { *words }).map(|_| Span { days: 14, ..Span::default() });
        return Span::read_unit(words, 2.0).or(fortnight);
    }
    let every_third_day = |words: &mut WordCursor| {
        let nth = words.ordinal().filter(|nth| *nth > 1)?;
        Span::read_unit(words, nth.into())
    };
    let counted = words.attempt(every_third_day).or_else(|| Span::read_with_bare_minutes(words));
    counted.or_else(|| Span::read_unit(words, 1.0))
}

pub fn is_repeat(words: &WordCursor) -> bool {
    let counts_weekdays = words.anywhere(|words| read_weekdays_from_now(words).is_some());
    words.anywhere(|words| {
        let plural_day =
            !counts_weekdays && words.peek().ends_with(terms::PLURAL_DAY_ENDING) && words.take(days_named).is_some();
        plural_day
            || words.eat(terms::REPEAT_MARKERS)
            || words.one_of(terms::ADVERBS).is_some()
            || words.take(parts_named).is_some()
    })
}

/// "monday and thursday", "mon-fri", "on weekends".
pub fn read_weekdays(words: &mut WordCursor) -> Option<WeekdaySet> {
    let mut all = WeekdaySet::EMPTY;
    while let Some(days) = words.attempt(|words| {
        if !all.is_empty() {
            words.eat(terms::BETWEEN_WEEKDAYS);
        }
        words.eat(terms::BEFORE_WEEKDAYS);
        words.attempt(range).or_else(|| words.take(days_named))
    }) {
        all = all.union(days);
    }
    (!all.is_empty()).then_some(all)
}

fn range(words: &mut WordCursor) -> Option<WeekdaySet> {
    let first = words.take(days_named)?.single_day()?;
    words.require(terms::WEEKDAY_RANGE)?;
    let last = words.take(days_named)?.single_day()?;
    Some(WeekdaySet::ALL.iter(first).take(last.days_since(first) as usize + 1).collect())
}

fn days_named(word: &str) -> Option<WeekdaySet> {
    let singular = word.strip_suffix(terms::PLURAL_ENDING).unwrap_or(word);
    look_up(terms::DAY_GROUPS, singular).or_else(|| weekday_named(singular).map(WeekdaySet::single))
}

fn parts_named(word: &str) -> Option<DayPart> {
    DayPart::named(terms::REPEATED_PART_ENDINGS.iter().find_map(|ending| word.strip_suffix(ending))?)
}

/// What a text says about a repeat, before it is placed in the calendar. Its pieces come in any order, each at most once.
#[derive(Debug, Clone, Copy, Default)]
pub struct Repeat {
    /// The time between runs.
    pub period: Option<Span>,
    /// The days of the week that it is limited to.
    pub weekdays: Option<WeekdaySet>,
    /// Such as the second Monday of a month. The number is from 1 to 4, or -1 for the last.
    pub weekday_of_month: Option<(i32, Weekday)>,
    phrase: TimePhrase,
}

impl Repeat {
    /// Reads `text` and hands its repeat to `place`. The result is `None` if the text does not speak of repeating.
    ///
    /// Every error, including those of `place`, quotes the text.
    pub fn parse<T>(text: &str, place: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        let read = |words: &mut WordCursor| is_repeat(words).then(|| place(&Self::read(words)?)).transpose();
        let with_hint = |error: Error| if error.candidates.is_empty() { error.hint(HINT) } else { error };
        words::read(text, read).map_err(|error| about_text(text, with_hint(error)))
    }

    /// The day of the month or of the year that it names.
    pub fn day(&self) -> Option<Day> {
        self.phrase.day
    }

    /// Whether it names certain days.
    pub fn names_days(&self) -> bool {
        self.weekdays.is_some() || self.phrase.day.is_some() || self.weekday_of_month.is_some()
    }

    /// Whether it names a time or a part of the day.
    pub fn names_time(&self) -> bool {
        self.phrase.names_time()
    }

    /// The times that it can mean, each counted from the start of a day, and the reason to give if there are several.
    pub fn times_of_day(&self) -> Result<(Vec<TimeDelta>, &'static str)> {
        let TimePhrase { clock, part, .. } = self.phrase;
        let mut times = times_of_day(clock, part)?;
        if self.names_days() && part.is_none() && clock.is_some_and(|clock| clock.is_midnight) {
            times.push(times[0] + TimeDelta::days(1));
            return Ok((times, START_OR_END));
        }
        Ok((times, AM_OR_PM))
    }

    fn read(words: &mut WordCursor) -> Result<Self> {
        let mut repeat = Self::default();
        let readers = [
            Self::weekday_of_month,
            Self::period,
            Self::weekdays,
            Self::except,
            Self::last_day,
            Self::parts,
            Self::piece_of_phrase,
            Self::every,
        ];
        while !words.is_done() {
            if !words.add_to(&mut repeat, &readers) {
                return Err(words.not_understood());
            }
        }
        Ok(repeat)
    }

    fn period(&mut self, words: &mut WordCursor) -> Option<()> {
        // "Every quarter" would also begin "every quarter hour".
        let period = words.attempt(read_period).or_else(|| words.require(terms::EVERY_QUARTER).map(|()| QUARTER))?;
        set_once(&mut self.period, period)
    }

    /// "The first monday", "every last friday".
    fn weekday_of_month(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::BEFORE_NTH_WEEKDAY);
        let nth = if words.eat(terms::LAST) { -1 } else { words.ordinal().filter(|nth| (1..=4).contains(nth))? as i32 };
        set_once(&mut self.weekday_of_month, (nth, words.take(weekday_named)?))
    }

    fn except(&mut self, words: &mut WordCursor) -> Option<()> {
        words.require(terms::EXCEPT)?;
        let rest = self.weekdays.unwrap_or(WeekdaySet::ALL).difference(read_weekdays(words)?);
        self.weekdays = Some(rest);
        (!rest.is_empty() && self.period.is_none_or(|period| period.days == 1)).then_some(())
    }

    fn weekdays(&mut self, words: &mut WordCursor) -> Option<()> {
        set_once(&mut self.weekdays, read_weekdays(words)?)
    }

    fn last_day(&mut self, words: &mut WordCursor) -> Option<()> {
        words.require(terms::LAST_DAY)?;
        set_once(&mut self.phrase.day, Day::Date { year: None, month: None, day: 31 })
    }

    fn parts(&mut self, words: &mut WordCursor) -> Option<()> {
        words.eat(terms::BEFORE_REPEATED_PART);
        set_once(&mut self.phrase.part, words.take(parts_named)?)
    }

    fn piece_of_phrase(&mut self, words: &mut WordCursor) -> Option<()> {
        let read = self.phrase.read_piece(words);
        let TimePhrase { shift, weekday, weekday_step, keeps_time, needs_clock, .. } = self.phrase;
        (read && shift.is_none() && weekday.is_none() && weekday_step.is_none() && !keeps_time && !needs_clock)
            .then_some(())
    }

    /// The "every" of "every friday", "every morning" and "every March 3". "Every 5" lacks its unit.
    fn every(&mut self, words: &mut WordCursor) -> Option<()> {
        words.require(terms::EVERY)?;
        let mut rest = *words;
        let names_days = read_weekdays(&mut rest).is_some() || Day::read(&mut rest).is_some();
        (names_days || rest.take(DayPart::named).is_some()).then_some(())
    }
}
