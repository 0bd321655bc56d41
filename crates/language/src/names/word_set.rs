//! A set of positions in a list of words.

use std::ops::{BitOr, BitOrAssign, Range, Sub};

/// Positions in a list of words. Those from [`WordSet::CAPACITY`] on are never members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct WordSet(u64);

impl WordSet {
    /// How many words a set can tell apart.
    pub const CAPACITY: usize = u64::BITS as usize;

    /// The positions in `range`.
    pub fn span(range: Range<usize>) -> Self {
        range.collect()
    }

    /// The positions of the `words` that pass `test`.
    pub fn of(words: &[&str], test: impl Fn(&str) -> bool) -> Self {
        (0..words.len()).filter(|&at| test(words[at])).collect()
    }

    /// Whether it holds nothing.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it holds this position.
    pub fn has(self, at: usize) -> bool {
        at < Self::CAPACITY && self.0 >> at & 1 == 1
    }

    /// Whether it holds all of `other`.
    pub fn covers(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// The lowest position.
    pub fn first(self) -> Option<usize> {
        (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)
    }

    /// The highest position.
    pub fn last(self) -> Option<usize> {
        self.0.checked_ilog2().map(|at| at as usize)
    }
}

impl FromIterator<usize> for WordSet {
    fn from_iter<I: IntoIterator<Item = usize>>(positions: I) -> Self {
        let held = positions.into_iter().filter(|&at| at < Self::CAPACITY);
        Self(held.fold(0, |bits, at| bits | 1 << at))
    }
}

impl BitOr for WordSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for WordSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for WordSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
