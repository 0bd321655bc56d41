//! Lengths of time: "1h30m", "two and a half hours", "a fortnight".

use super::meanings::Unit;
use super::words::WordCursor;
use crate::vocabulary::{look_up, times as terms};

const DAY: u32 = 86_400;

/// A length of time. Months and days are counted on the calendar. Seconds are elapsed time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    /// Calendar months.
    pub months: u32,
    /// Calendar days.
    pub days: u32,
    /// Seconds.
    pub elapsed: u32,
}

impl Span {
    /// Amounts with their units, the largest unit first.
    pub(super) fn read(words: &mut WordCursor) -> Option<Self> {
        words.attempt(|words| {
            let (amount, mut last) = term(words)?;
            let mut span = Self::default().plus(amount, last)?;
            while let Some((amount, unit)) = words.attempt(|words| {
                words.eat(terms::AND);
                term(words).filter(|(_, unit)| *unit < last)
            }) {
                (span, last) = (span.plus(amount, unit)?, unit);
            }
            Some(span)
        })
    }

    /// As [`Self::read`], where hours may end in bare minutes ("in 1h30"). On its own, "17h30" is a time of day.
    pub(super) fn read_with_bare_minutes(words: &mut WordCursor) -> Option<Self> {
        let mut span = Self::read(words)?;
        if span.elapsed > 0 && span.elapsed % 3600 == 0 {
            let minutes = words.attempt(|words| words.number().filter(|n| (10..60).contains(n) && words.is_done()));
            span.elapsed += 60 * minutes.unwrap_or(0);
        }
        Some(span)
    }

    /// A unit with no amount, as in "every hour", taken `times` times.
    pub(super) fn read_unit(words: &mut WordCursor, times: f64) -> Option<Self> {
        let unit = words.take(unit_named)?;
        Self::default().plus(times + if words.eat(terms::AND_A_HALF) { 0.5 } else { 0.0 }, unit)
    }

    /// The length with 24 hours to a day; none if it counts months.
    pub fn seconds(self) -> Option<u64> {
        (self.months == 0).then(|| u64::from(self.days) * u64::from(DAY) + u64::from(self.elapsed))
    }

    pub(super) fn is_elapsed(self) -> bool {
        self.months == 0 && self.days == 0
    }

    /// None for a fraction of a month, or for more than a century.
    pub(super) fn plus(mut self, amount: f64, unit: Unit) -> Option<Self> {
        let (Unit::Seconds(size) | Unit::Days(size) | Unit::Months(size)) = unit;
        let total = amount * f64::from(size);
        match unit {
            Unit::Seconds(_) if total <= 36_525.0 * f64::from(DAY) => {
                self.elapsed = self.elapsed.checked_add(total.round() as u32)?;
            }
            Unit::Days(_) if total <= 36_525.0 => {
                self.days += total as u32;
                self.elapsed += (total.fract() * f64::from(DAY)).round() as u32;
            }
            Unit::Months(_) if total <= 1200.0 && total.fract() == 0.0 => self.months += total as u32,
            _ => return None,
        }
        Some(self)
    }
}

fn unit_named(word: &str) -> Option<Unit> {
    look_up(terms::UNITS, word)
}

/// One amount with its unit. A fraction may stand before the unit or after it.
fn term(words: &mut WordCursor) -> Option<(f64, Unit)> {
    if let Some(share) = fraction(words) {
        words.eat(terms::OF);
        words.eat(terms::ONE);
        return Some((share, words.take(unit_named)?));
    }
    let and_fraction = |words: &mut WordCursor| {
        let joined = words.eat(terms::AND) || !words.peek().starts_with(char::is_alphabetic);
        fraction(words).filter(|_| joined)
    };
    let whole = amount(words)?;
    let before = words.attempt(and_fraction);
    let unit = words.take(unit_named)?;
    // In "a day and half an hour" the half belongs to the next unit.
    let after = |words: &mut WordCursor| and_fraction(words).filter(|_| !names_unit(*words));
    Some((whole + before.or_else(|| words.attempt(after)).unwrap_or(0.0), unit))
}

fn names_unit(mut words: WordCursor) -> bool {
    words.eat(terms::OF) || words.eat(terms::ONE) || words.take(unit_named).is_some()
}

fn amount(words: &mut WordCursor) -> Option<f64> {
    if words.eat(terms::A_COUPLE) {
        return Some(2.0);
    }
    let decimal = |word: &str| word.starts_with(|c: char| c.is_ascii_digit()).then(|| word.parse().ok())?;
    words.take(decimal).or_else(|| {
        let number = words.number().or_else(|| words.require(terms::ONE).map(|()| 1))?;
        let hundreds = words.eat(terms::HUNDRED);
        Some(f64::from(if hundreds { number * 100 + words.number().unwrap_or(0) } else { number }))
    })
}

fn fraction(words: &mut WordCursor) -> Option<f64> {
    words.one_of(terms::FRACTIONS)
}
