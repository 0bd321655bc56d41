//! Which known words a mistyped or misheard word may stand for.

use std::collections::HashSet;

use super::{Phrase, is_number, same_word};
use crate::vocabulary::look_up;
use crate::vocabulary::names::{CONTRASTS, PLURAL_ENDING, SOUNDS, VOWELS};
use crate::vocabulary::numbers::MISHEARD;

/// A request with more readings than this is too garbled to act on.
const MAX_READINGS: usize = 8;

/// Whether a word tells similar things apart (left and right, 1 and 2), and so is never a typing error.
pub fn is_contrast(word: &str) -> bool {
    is_number(word) || CONTRASTS.contains(&word)
}

/// The words that a request may be corrected to. None of them is itself ever corrected.
#[derive(Debug, Default)]
pub struct Lexicon<'a> {
    words: HashSet<&'a str>,
    expected: HashSet<&'a str>,
}

impl<'a> Lexicon<'a> {
    /// Adds the words of a name.
    pub fn learn(&mut self, name: &'a Phrase) {
        self.words.extend(name.iter());
    }

    /// Adds words so likely in a request that even a short word one letter away means them.
    pub fn expect(&mut self, words: impl IntoIterator<Item = &'static str>) {
        for word in words {
            self.words.insert(word);
            self.expected.insert(word);
        }
    }

    /// Every way to read `asked` with its unknown words corrected; empty if there is none, or if
    /// there are too many. Words that are `meant` stay as they are.
    pub fn readings(&self, asked: &[&str], meant: impl Fn(&str) -> bool) -> Vec<Phrase> {
        let mut readings = vec![String::new()];
        let mut corrected = false;
        for &word in asked {
            let mut options = if meant(word) { Vec::new() } else { self.corrections(word) };
            corrected |= !options.is_empty();
            if options.is_empty() {
                options.push(word.to_owned());
            }
            if readings.len() * options.len() > MAX_READINGS {
                return Vec::new();
            }
            readings = (readings.iter())
                .flat_map(|start| options.iter().map(move |option| format!("{start} {option}")))
                .collect();
        }
        readings.iter().filter(|_| corrected).map(|reading| Phrase::new(reading)).collect()
    }

    fn corrections(&self, word: &str) -> Vec<String> {
        if is_contrast(word) || self.words.iter().any(|known| same_word(word, known)) {
            return Vec::new();
        }
        if let Some(number) = look_up(MISHEARD, word) {
            return vec![number.to_string()];
        }
        // The final s is set aside, so that "ligths" stays a plural and "marias" a short word.
        let stem = without_plural_ending(word);
        let heard = sound(stem);
        let mut options = Vec::new();
        for &known in self.words.iter().filter(|known| !is_number(known)) {
            let known_stem = without_plural_ending(known);
            if stem.len().abs_diff(known_stem.len()) > 3 {
                continue;
            }
            if self.is_typo(stem, known_stem) || stem.len() > 2 && sound(known_stem) == heard {
                let plural = stem != word && known_stem == known;
                options.push(if plural { format!("{known}{PLURAL_ENDING}") } else { known.to_owned() });
            }
        }
        options.sort();
        options.dedup();
        options
    }

    /// Short words are one letter from other real words (hall, wall; Tim, Tom), so the shorter the
    /// word, the fewer slips are believed.
    fn is_typo(&self, typed: &str, known: &str) -> bool {
        if typed.chars().next() != known.chars().next() {
            return false;
        }
        let (typed_length, known_length) = (typed.chars().count(), known.chars().count());
        let length = typed_length.max(known_length);
        if length < 4 || typed_length.abs_diff(known_length) > 2 {
            return false;
        }
        match strsim::osa_distance(typed, known) {
            1 if strsim::hamming(typed, known) == Ok(2) => true,
            1 if is_contrast(known) => length >= 7,
            1 if self.expected.contains(known) => known_length >= 4,
            1 if typed_length == known_length => length >= 6,
            1 => length >= 5,
            2 => typed_length.min(known_length) >= 9 && !is_contrast(known),
            _ => false,
        }
    }
}

fn without_plural_ending(word: &str) -> &str {
    word.strip_suffix(PLURAL_ENDING).filter(|stem| !stem.ends_with(PLURAL_ENDING)).unwrap_or(word)
}

/// A key that English homophones share. Unlike Soundex it keeps vowels: Jane is not June.
fn sound(word: &str) -> String {
    let is_vowel = |letter: &u8| VOWELS.contains(letter);
    // A silent final e lengthens the vowel before it, as in "gate" and "write".
    let (mut rest, long_vowel) = match word.as_bytes() {
        [.., vowel, last, b'e'] if is_vowel(vowel) && last.is_ascii() && !is_vowel(last) => {
            (&word[..word.len() - 1], true)
        }
        _ => (word, false),
    };
    let mut key = String::with_capacity(word.len());
    while let Some(letter) = rest.chars().next() {
        let starts = |spelling: &str| spelling.as_bytes()[0] == rest.as_bytes()[0] && rest.starts_with(spelling);
        let mut used = letter.len_utf8();
        if long_vowel && rest.len() == 2 {
            key.push(if letter == 'y' { 'I' } else { letter.to_ascii_uppercase() });
        } else if let Some((spelling, sound)) = SOUNDS.iter().find(|(spelling, _)| starts(spelling)) {
            key.push_str(sound);
            used = spelling.len();
        } else {
            let soft = rest[used..].starts_with(['e', 'i', 'y']) || long_vowel && rest.len() == 1;
            let heard = match letter {
                'c' if soft => 's',
                'c' => 'k',
                other => other,
            };
            if !key.ends_with(heard) || heard == 'o' {
                key.push(heard);
            }
        }
        rest = &rest[used..];
    }
    key
}
