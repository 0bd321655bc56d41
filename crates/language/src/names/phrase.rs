//! A name as a list of words, and which words two names share.

use super::{MAX_TEXT, WordSet, fold};
use crate::numbers;
use crate::vocabulary::names as terms;
use crate::vocabulary::numbers::{ORDINAL_ENDINGS, ORDINALS_IN_DIGITS};

/// A folded text without articles, with numbers in digits ("twenty one" is `21`, "first" is `1st`)
/// and spelt-out letters joined ("t.v." is `tv`).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase(String);

impl Phrase {
    /// Reads a name.
    pub fn new(text: &str) -> Self {
        let folded = fold(text);
        let mut phrase = String::with_capacity(folded.len());
        let mut previous = "";
        for word in folded.split(' ').flat_map(split_digits) {
            if !terms::ARTICLES.contains(&word) {
                append(&mut phrase, previous, word);
            }
            previous = word;
        }
        Self(if phrase.is_empty() { folded } else { phrase })
    }

    /// Reads what someone asked for; `None` if it is blank or too long to be a name.
    pub fn asked(text: &str) -> Option<Self> {
        let phrase = (text.len() <= MAX_TEXT).then(|| Self::new(text))?;
        (1..WordSet::CAPACITY).contains(&phrase.iter().count()).then_some(phrase)
    }

    /// Its words, in order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    /// Its words, as a list.
    pub fn words(&self) -> Vec<&str> {
        self.iter().collect()
    }

    /// Whether both are the same name, spacing aside: "night light" is "nightlight", but "1 2" is
    /// not "12".
    pub fn is(&self, other: &Self) -> bool {
        self.letters().eq(other.letters())
    }

    /// A number that is equal for phrases that are [the same name](Self::is), and seldom for others.
    pub fn key(&self) -> u64 {
        self.letters().fold(0, |key: u64, letter| key.wrapping_mul(131).wrapping_add(letter.into()))
    }

    fn letters(&self) -> impl Iterator<Item = u8> {
        let bytes = self.0.as_bytes();
        let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let counts = move |&at: &usize| bytes[at] != b' ' || digit(at.wrapping_sub(1)) && digit(at + 1);
        (0..bytes.len()).filter(counts).map(|at| bytes[at])
    }
}

/// Parts "lamp2" into "lamp" and "2", but leaves "2nd" whole.
fn split_digits(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let digits = word.as_bytes().first()?.is_ascii_digit();
        let end = word.bytes().position(|b| b.is_ascii_digit() != digits);
        let end = end.filter(|&end| !ORDINAL_ENDINGS.contains(&&word[end..]));
        let (piece, rest) = word.split_at(end.unwrap_or(word.len()));
        word = rest;
        Some(piece)
    })
}

fn append(phrase: &mut String, previous: &str, word: &str) {
    let is_letter = |word: &str| word.len() == 1 && !is_number(word);
    let value = numbers::cardinal(word);
    if value.is_some_and(|units| (1..10).contains(&units)) && numbers::tens(previous).is_some() {
        // The units replace the zero of the tens.
        phrase.pop();
    } else if !(phrase.is_empty() || is_letter(previous) && is_letter(word)) {
        phrase.push(' ');
    }
    if let Some(value) = value {
        phrase.push_str(&value.to_string());
    } else if let Some(ordinal) = ordinal_in_digits(word) {
        phrase.push_str(ordinal);
    } else {
        let unpadded = if is_number(word) { word.trim_start_matches('0') } else { word };
        phrase.push_str(if unpadded.is_empty() { "0" } else { unpadded });
    }
}

fn ordinal_in_digits(word: &str) -> Option<&'static str> {
    ORDINALS_IN_DIGITS.get(numbers::ordinal(word)?.checked_sub(1)? as usize).copied()
}

/// Whether a word of a [`Phrase`] is a number, such as `2` or `2nd`.
pub fn is_number(word: &str) -> bool {
    word.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// Whether `plural` is the plural, or the folded possessive, of `singular`.
pub fn is_plural_of(plural: &str, singular: &str) -> bool {
    if plural.len() <= singular.len() || singular.len() < 2 || !plural.ends_with(terms::PLURAL_ENDING) {
        return false;
    }
    terms::PLURAL_RULES
        .iter()
        .any(|(old, new)| singular.strip_suffix(old).is_some_and(|stem| plural.strip_suffix(new) == Some(stem)))
}

/// Whether two words are the same, plurals aside.
pub fn same_word(a: &str, b: &str) -> bool {
    a == b || is_plural_of(a, b) || is_plural_of(b, a)
}

/// The words that a request and a name have in common.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Overlap {
    /// Positions in the request.
    pub asked: WordSet,
    /// Positions in the name.
    pub name: WordSet,
}

/// Pairs the words of a request with those of a name, in any order, each at most once.
///
/// Words pair if they are `alike`, or if one is several of the other's written together. Numbers
/// pair in order only, so that "1 2" never stands for "2 1".
pub fn overlap(asked: &[&str], name: &[&str], alike: impl Fn(&str, &str) -> bool) -> Overlap {
    let mut shared = Overlap::default();
    let mut numbers_from = 0;
    for (i, word) in asked.iter().enumerate() {
        if shared.asked.has(i) {
            continue;
        }
        let from = if is_number(word) { numbers_from } else { 0 };
        let mut free = (from..name.len().min(WordSet::CAPACITY)).filter(|&j| !shared.name.has(j));
        let pair = free.find_map(|j| {
            let lengths = if alike(word, name[j]) {
                (1, 1)
            } else if let Some(parts) = compound(word, &name[j..]) {
                (1, parts)
            } else {
                (compound(name[j], &asked[i..])?, 1)
            };
            Some((j, lengths))
        });
        if let Some((j, (in_asked, in_name))) = pair {
            shared.asked |= WordSet::span(i..i + in_asked);
            shared.name |= WordSet::span(j..j + in_name);
            if is_number(word) {
                numbers_from = j + 1;
            }
        }
    }
    shared
}

/// How many of the first `parts`, two or more, spell `whole`.
fn compound(whole: &str, parts: &[&str]) -> Option<usize> {
    let (first, others) = parts.split_first()?;
    if whole.as_bytes().first() != first.as_bytes().first() || is_number(whole) {
        return None;
    }
    let mut rest = whole.strip_prefix(first)?;
    for (at, part) in others.iter().enumerate() {
        if same_word(rest, part) {
            return Some(at + 2);
        }
        rest = rest.strip_prefix(part)?;
    }
    None
}
