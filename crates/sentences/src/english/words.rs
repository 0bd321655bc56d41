//! A text as words and numbers, without the courtesies around it.

use std::ops::Range;

use language::numbers;

use super::vocabulary::{self as terms, Phrases};

/// The word that stands for a comma or a full stop.
pub const PAUSE: &str = ",";

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// In lower case, without apostrophes. A number is in digits.
    pub text: String,
    /// Where it stands in the sentence, in bytes.
    pub span: Range<usize>,
}

impl Word {
    pub fn number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|_| self.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
    }

    pub fn is(&self, phrases: Phrases) -> bool {
        phrases.split(", ").any(|phrase| phrase == self.text)
    }
}

pub struct Words<'a> {
    text: &'a str,
    pub all: Vec<Word>,
    /// It began with "can you" or the like, so a question mark does not make it a question.
    pub is_request: bool,
    /// It began with "tell me" or the like.
    pub asks_to_be_told: bool,
    /// It holds a "please".
    pub is_polite: bool,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        let all = join_numbers(split(text));
        let is_polite = all.iter().any(|word| word.is(terms::PLEASE));
        let mut words = Self { text, all, is_request: false, asks_to_be_told: false, is_polite };
        loop {
            let (told, request) = (starts(&words.all, terms::TELL_ME), starts(&words.all, terms::REQUEST_OPENINGS));
            let pause = words.all.first().filter(|word| word.text == PAUSE).map(|_| 1);
            let Some(length) = told.or(request).or(pause).or(starts(&words.all, terms::GREETINGS)) else { break };
            words.asks_to_be_told |= told.is_some();
            words.is_request |= request.is_some();
            words.all.drain(..length);
        }
        let is_closing = |rest: &[Word]| starts(rest, terms::CLOSINGS) == Some(rest.len()) || is_pause(rest);
        while let Some(end) = (1..words.all.len()).find(|at| is_closing(&words.all[*at..])) {
            words.all.truncate(end);
        }
        words
    }

    /// Whether it has a question mark that no "can you" explains.
    pub fn is_doubtful(&self) -> bool {
        self.text.contains('?') && !self.is_request && !self.is_polite
    }

    /// Some of the words as they were written.
    pub fn written(&self, words: &[Word]) -> &'a str {
        words.first().zip(words.last()).map_or("", |(first, last)| &self.text[first.span.start..last.span.end])
    }

    /// Whether `word` was written with an apostrophe and an "s", which may stand for "is".
    pub fn has_short_is(&self, word: &str) -> bool {
        let is_short = |it: &Word| self.text[it.span.clone()].trim_end_matches(['s', 'S']).ends_with(['\'', '’']);
        self.all.iter().any(|it| it.text == word && is_short(it))
    }

    pub fn has(&self, phrases: Phrases) -> bool {
        find(&self.all, phrases).is_some()
    }
}

fn is_pause(words: &[Word]) -> bool {
    matches!(words, [only] if only.text == PAUSE)
}

/// The length of the longest of `phrases` that `words` start with.
pub fn starts(words: &[Word], phrases: Phrases) -> Option<usize> {
    let first = words.first()?.text.as_str();
    let length = |phrase: &str| {
        let mut rest = words.iter();
        let fits = phrase.split(' ').all(|wanted| rest.next().is_some_and(|word| word.text == wanted));
        fits.then(|| words.len() - rest.len())
    };
    if !phrases.contains(first) {
        return None;
    }
    phrases.split(", ").filter(|phrase| phrase.starts_with(first)).filter_map(length).max()
}

/// Where the first of `phrases` stands.
pub fn find(words: &[Word], phrases: Phrases) -> Option<Range<usize>> {
    (0..words.len()).find_map(|at| Some(at..at + starts(&words[at..], phrases)?))
}

/// The words that are no part of any of `phrases`, and no pause.
pub fn without(mut words: &[Word], phrases: &[Phrases]) -> Vec<Word> {
    let mut kept = Vec::new();
    while let Some(first) = words.first() {
        let length = phrases.iter().filter_map(|phrases| starts(words, phrases)).max();
        if length.is_none() && first.text != PAUSE {
            kept.push(first.clone());
        }
        words = &words[length.unwrap_or(1)..];
    }
    kept
}

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

fn split(text: &str) -> Vec<Word> {
    let chars: Vec<(usize, char)> = text.char_indices().collect();
    let is = |at: usize, test: fn(char) -> bool| chars.get(at).is_some_and(|(_, c)| test(*c));
    let is_digit = |at: usize| is(at, |c| c.is_ascii_digit());
    let mut words: Vec<Word> = Vec::new();
    let mut is_open = false;
    for (at, &(start, c)) in chars.iter().enumerate() {
        let (before, after) = (at.wrapping_sub(1), at + 1);
        let is_inside = is_open && is(after, char::is_alphanumeric);
        let is_in_word = match c {
            '\'' | '’' => is_open,
            // These hold a decimal, a time of day or an entity id together.
            '.' | '_' => is_inside,
            ':' | ',' | '/' => is_digit(before) && is_digit(after),
            '-' | '+' => !is_open && is_digit(after),
            _ => c.is_alphanumeric(),
        };
        let span = start..start + c.len_utf8();
        if is_in_word {
            let letters = c.to_lowercase().filter(|c| !matches!(c, '\'' | '’'));
            // "21c" and "10min" are a number and its unit, but "2nd" is one word.
            let is_ordinal = || text.get(start..start + 2).is_some_and(|end| ["st", "nd", "rd", "th"].contains(&end));
            let starts_unit = |word: &Word| c.is_alphabetic() && word.number().is_some() && !is_ordinal();
            match words.last_mut().filter(|word| is_open && !starts_unit(word)) {
                Some(word) => {
                    word.text.extend(letters);
                    word.span.end = span.end;
                }
                None => words.push(Word { text: letters.collect(), span }),
            }
        } else if let Some(text) = sign(c) {
            words.push(Word { text, span });
        }
        is_open = is_in_word;
    }
    words
}

/// The word that a sign stands for. A sign with no meaning stays, so that it is not understood.
fn sign(c: char) -> Option<String> {
    match c {
        ',' | '.' | ';' | ':' | '!' | '?' | '\n' => Some(PAUSE.into()),
        '-' | '–' | '+' | '"' | '“' | '”' | '\'' | '‘' | '’' => None,
        _ if c.is_whitespace() => None,
        _ => Some(terms::SIGNS.iter().find(|(sign, _)| *sign == c).map_or(c.to_string(), |(_, word)| (*word).into())),
    }
}

/// Makes one word in digits of "fifty five", "a hundred" and "twenty point five".
fn join_numbers(words: Vec<Word>) -> Vec<Word> {
    let mut joined: Vec<Word> = Vec::new();
    let mut follows_tens = false;
    for mut word in words {
        let value = numbers::cardinal(&word.text);
        let is_hundred = word.is(terms::HUNDRED);
        let is_decimal =
            matches!(&joined[..], [.., whole, point] if whole.number().is_some() && point.is(terms::POINT));
        if is_decimal && value.is_some_and(|digit| digit < 10) {
            joined.pop();
        }
        let merged = joined.last().and_then(|last| match value {
            Some(digit @ 0..10) if is_decimal => Some(format!("{}.{digit}", last.text)),
            Some(units @ 1..10) if follows_tens => Some((last.number()? + f64::from(units)).to_string()),
            None if is_hundred && last.is(terms::ARTICLES) => Some("100".into()),
            None if is_hundred => Some((last.number()? * 100.0).to_string()),
            _ => None,
        });
        follows_tens = numbers::tens(&word.text).is_some();
        match (merged, joined.last_mut()) {
            (Some(text), Some(last)) => (last.text, last.span.end) = (text, word.span.end),
            _ => {
                word.text = value.or(is_hundred.then_some(100)).map_or(word.text, |value| value.to_string());
                joined.push(word);
            }
        }
        join_half(&mut joined);
    }
    joined
}

/// Makes one word of a "21 and a half" at the end of `words`.
fn join_half(words: &mut Vec<Word>) {
    let Some(at) = words.len().checked_sub(4) else { return };
    if let Some(whole) = words[at].number()
        && starts(&words[at + 1..], terms::AND_A_HALF).is_some()
    {
        words[at] = Word { text: (whole + 0.5).to_string(), span: words[at].span.start..words[at + 3].span.end };
        words.truncate(at + 1);
    }
}
