//! Single words that are numbers.

use std::str::FromStr;

use crate::vocabulary::numbers::{CARDINALS, ORDINALS};

/// The value of a word of plain digits.
pub fn digits<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok().filter(|_| word.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The value of a word such as "seven" or "forty".
pub fn cardinal(word: &str) -> Option<u32> {
    value_in(CARDINALS, word)
}

/// The value of a word such as "forty", which the units may follow.
pub fn tens(word: &str) -> Option<u32> {
    cardinal(word).filter(|value| *value >= 20)
}

/// The value of a word such as "seventh".
pub fn ordinal(word: &str) -> Option<u32> {
    value_in(ORDINALS, word)
}

fn value_in(table: &[(&str, u32)], word: &str) -> Option<u32> {
    table.iter().find(|(name, _)| *name == word).map(|(_, value)| *value)
}
