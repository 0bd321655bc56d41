//! Splits a text into words and numbers, and walks through them.

use chrono::Weekday;
use kit::{Error, Result};

use super::errors::invalid_time;
use crate::numbers::{self, digits};
use crate::vocabulary::numbers::ORDINAL_ENDINGS;
use crate::vocabulary::{look_up, times as terms};

const LONGEST_TEXT: usize = 200;

/// Runs `reader` on the words of `text`.
pub fn read<T>(text: &str, reader: impl FnOnce(&mut WordCursor) -> Result<T>) -> Result<T> {
    if text.trim().len() > LONGEST_TEXT {
        return Err(invalid_time(format!("a time has at most {LONGEST_TEXT} characters")));
    }
    let mut plain = text.to_lowercase().replace(['\'', '’', '‘', '\u{feff}'], "");
    for (dotted, undotted) in terms::DOTTED_ABBREVIATIONS {
        plain = plain.replace(dotted, undotted);
    }
    reader(&mut WordCursor(&without_date_marks(&split(plain.trim_end().trim_end_matches(['.', '!', '?'])))))
}

/// Runs of letters, runs of digits with the marks inside them (`17:30`, `1.5`, `3/4`), and single other signs.
fn split(mut text: &str) -> Vec<&str> {
    let mut words: Vec<&str> = Vec::new();
    let mut follows_letter = false;
    while let Some(first) = text.chars().next() {
        let length = match first {
            '0'..='9' => number_length(text),
            _ if first.is_alphabetic() => text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        let (word, rest) = text.split_at(length);
        let only_separates = match first {
            ',' => true,
            '.' => follows_letter && !rest.starts_with(|c: char| c.is_ascii_digit()),
            // "twenty-five" is one number, but "mon-fri" is a range and "sunset-30m" a sum.
            '-' => {
                follows_letter
                    && rest.starts_with(char::is_alphabetic)
                    && !words.last().is_some_and(|last| may_precede_dash(last))
            }
            _ => first.is_whitespace(),
        };
        if !only_separates {
            words.push(word);
        }
        (text, follows_letter) = (rest, first.is_alphabetic());
    }
    words
}

/// Takes the marks out of a date that names its month, such as `2027-sep-1` or `sep/1/2027`.
fn without_date_marks<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let is_month = |at: usize| words.get(at).is_some_and(|word| look_up(terms::MONTHS, word).is_some());
    let is_mark = |at: usize| words.get(at).is_some_and(|word| ["-", "/", "."].contains(word));
    let mut kept = Vec::new();
    for (at, word) in words.iter().enumerate() {
        if is_mark(at.wrapping_sub(1)) && is_month(at.wrapping_sub(2)) {
            kept.extend(word.split(['-', '/']));
        } else if !(is_mark(at) && (is_month(at.wrapping_sub(1)) || is_month(at + 1))) {
            kept.push(*word);
        }
    }
    kept
}

/// Whether a dash after this word is a sign of its own: it makes a range of weekdays, or an offset from the sun.
fn may_precede_dash(word: &str) -> bool {
    weekday_named(word).is_some() || look_up(terms::SUN_EVENTS, word).is_some() || terms::BEFORE_DASH.contains(&word)
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let belongs = |at: usize| is_digit(at) || b":.,/-".contains(&bytes[at]) && is_digit(at + 1);
    (0..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

/// The day of the week with this name or abbreviation.
pub fn weekday_named(word: &str) -> Option<Weekday> {
    look_up(terms::WEEKDAYS, word)
}

/// The words that are still to be read. Whatever fails to read something leaves them as they were.
#[derive(Debug, Clone, Copy)]
pub struct WordCursor<'a>(&'a [&'a str]);

impl<'a> WordCursor<'a> {
    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    /// The next word; empty at the end.
    pub fn peek(&self) -> &'a str {
        self.0.first().copied().unwrap_or_default()
    }

    /// Runs `reader`, and puts back what it took if it fails.
    pub fn attempt<T>(&mut self, reader: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut rest = *self;
        let value = reader(&mut rest)?;
        *self = rest;
        Some(value)
    }

    /// Lets the first of `readers` that succeeds add to `value`. Those that fail leave no trace.
    pub fn add_to<T: Copy>(&mut self, value: &mut T, readers: &[fn(&mut T, &mut WordCursor) -> Option<()>]) -> bool {
        readers.iter().any(|reader| {
            let mut more = *value;
            self.attempt(|words| reader(&mut more, words)).map(|()| *value = more).is_some()
        })
    }

    /// Whether `found` holds from some word on. Takes nothing.
    pub fn anywhere(&self, found: impl Fn(&mut Self) -> bool) -> bool {
        (0..self.0.len()).any(|start| found(&mut Self(&self.0[start..])))
    }

    /// Takes the next word if `meaning` knows it.
    pub fn take<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let (first, rest) = self.0.split_first()?;
        let value = meaning(first)?;
        self.0 = rest;
        Some(value)
    }

    /// Takes the first of `choices` that comes next. A choice may be several words.
    pub fn require(&mut self, choices: &[&str]) -> Option<()> {
        let whole = |words: &mut Self, choice: &str| {
            choice.split(' ').try_for_each(|wanted| words.take(|word| (word == wanted).then_some(())))
        };
        choices.iter().find_map(|choice| self.attempt(|words| whole(words, choice)))
    }

    /// [`Self::require`] for words that may be absent.
    pub fn eat(&mut self, choices: &[&str]) -> bool {
        self.require(choices).is_some()
    }

    /// The value beside the first of the choices in `table` that comes next.
    pub fn one_of<T: Copy>(&mut self, table: &[(&[&str], T)]) -> Option<T> {
        table.iter().find_map(|(choices, value)| self.require(choices).map(|()| *value))
    }

    /// A whole number in digits, or one below 100 in words.
    pub fn number(&mut self) -> Option<u32> {
        if let Some(tens) = self.take(numbers::tens) {
            let units = self.take(|word| numbers::cardinal(word).filter(|units| (1..10).contains(units)));
            return Some(tens + units.unwrap_or(0));
        }
        self.take(digits).or_else(|| self.take(numbers::cardinal))
    }

    /// `21st` or `twenty first`, as far as the days of a month go.
    pub fn ordinal(&mut self) -> Option<u32> {
        self.attempt(|words| {
            if let Some(number) = words.take(digits) {
                return words.require(ORDINAL_ENDINGS).map(|()| number);
            }
            let tens = words.take(numbers::tens).unwrap_or(0);
            let rest = words.take(numbers::ordinal)?;
            (tens == 0 || rest < 10).then_some(tens + rest)
        })
    }

    /// The refusal for a text that cannot be read on from here.
    pub fn not_understood(&self) -> Error {
        match kit::text::printable(&self.0.join(" ")) {
            rest if rest.is_empty() => invalid_time("a time is missing"),
            rest => invalid_time(format!("cannot read \"{rest}\" as part of a time")),
        }
    }
}
