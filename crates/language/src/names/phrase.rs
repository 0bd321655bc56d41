//! A name as a list of words, and which words two names share.

use super::{MAX_TEXT, WordSet, fold};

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
            if !matches!(word, "the" | "my" | "our") {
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
        let end = end.filter(|&end| !matches!(&word[end..], "st" | "nd" | "rd" | "th"));
        let (piece, rest) = word.split_at(end.unwrap_or(word.len()));
        word = rest;
        Some(piece)
    })
}

fn append(phrase: &mut String, previous: &str, word: &str) {
    let is_letter = |word: &str| word.len() == 1 && !is_number(word);
    let digits = in_digits(word);
    let ends_tens = |units: &str| units.len() == 1 && units != "0" && previous.ends_with("ty");
    if digits.is_some_and(ends_tens) && in_digits(previous).is_some() {
        phrase.pop();
    } else if !(phrase.is_empty() || is_letter(previous) && is_letter(word)) {
        phrase.push(' ');
    }
    let unpadded = if is_number(word) { word.trim_start_matches('0') } else { word };
    phrase.push_str(digits.unwrap_or(if unpadded.is_empty() { "0" } else { unpadded }));
}

#[rustfmt::skip]
fn in_digits(word: &str) -> Option<&'static str> {
    Some(match word {
        "zero" => "0", "one" => "1", "two" => "2", "three" => "3", "four" => "4", "five" => "5",
        "six" => "6", "seven" => "7", "eight" => "8", "nine" => "9", "ten" => "10",
        "eleven" => "11", "twelve" => "12", "thirteen" => "13", "fourteen" => "14",
        "fifteen" => "15", "sixteen" => "16", "seventeen" => "17", "eighteen" => "18",
        "nineteen" => "19", "twenty" => "20", "thirty" => "30", "forty" => "40", "fifty" => "50",
        "sixty" => "60", "seventy" => "70", "eighty" => "80", "ninety" => "90",
        "first" => "1st", "second" => "2nd", "third" => "3rd", "fourth" => "4th", "fifth" => "5th",
        "sixth" => "6th", "seventh" => "7th", "eighth" => "8th", "ninth" => "9th", "tenth" => "10th",
        _ => return None,
    })
}

/// Whether a word of a [`Phrase`] is a number, such as `2` or `2nd`.
pub fn is_number(word: &str) -> bool {
    word.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// Whether `plural` is the English plural, or the folded possessive, of `singular`.
pub fn is_plural_of(plural: &str, singular: &str) -> bool {
    if plural.len() <= singular.len() || singular.len() < 2 || !plural.ends_with('s') {
        return false;
    }
    let swaps =
        |old: char, new: &str| singular.strip_suffix(old).is_some_and(|stem| plural.strip_suffix(new) == Some(stem));
    match plural.strip_prefix(singular) {
        Some("s") => true,
        Some("es") => singular.ends_with(['s', 'x', 'z', 'h', 'o']),
        _ => swaps('y', "ies") || swaps('f', "ves"),
    }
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
