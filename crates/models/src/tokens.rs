//! WordPiece, as the uncased BERT models expect it.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

const UNKNOWN: u32 = 100;
const START: u32 = 101;
const END: u32 = 102;
const LONGEST_WORD: usize = 100;

/// Token numbers by the hash of their piece, which spares 30,000 allocations at each start.
pub struct Vocabulary(HashMap<u64, u32>);

/// What a model reads: one text, or two.
pub struct TokenizedInput {
    pub tokens: Vec<u32>,
    /// Where the second text begins; the end if there is none.
    pub second: usize,
}

/// Whether the models can make anything of a text. They were trained on English: to them, all texts in another
/// script look alike.
pub fn is_readable(text: &str) -> bool {
    if text.is_ascii() {
        return text.bytes().any(|byte| byte.is_ascii_alphabetic());
    }
    let lead = |c: char| if c < '\u{250}' || ('\u{1e00}'..'\u{1f00}').contains(&c) { 1 } else { -2 };
    text.chars().filter(|c| c.is_alphabetic()).map(lead).sum::<i64>() > 0
}

/// The words of a text, in lower case and without accents. A mark or a Chinese character is a word of its own.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let joins = |c: &char| c.is_alphanumeric() && !('\u{3400}'..'\u{a000}').contains(c);
    let mut letters = text.nfd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).peekable();
    std::iter::from_fn(move || {
        let first = letters.find(|c| !c.is_whitespace() && !c.is_control())?;
        let rest = std::iter::from_fn(|| letters.next_if(|c| joins(&first) && joins(c)));
        Some([first].into_iter().chain(rest).collect())
    })
}

fn key(piece: &str, continues_word: bool) -> u64 {
    let hash = xxh3_64(piece.as_bytes());
    if continues_word { !hash } else { hash }
}

impl Vocabulary {
    /// From the text of a `vocab.txt`.
    pub fn new(text: &str) -> Self {
        let keys: Vec<_> =
            text.lines().map(|line| line.strip_prefix("##").map_or(key(line, false), |rest| key(rest, true))).collect();
        Self(keys.into_iter().zip(0..).collect())
    }

    pub fn single(&self, text: &str, limit: usize) -> TokenizedInput {
        let tokens = [&[START], &self.split(text, limit - 2)[..], &[END]].concat();
        TokenizedInput { second: tokens.len(), tokens }
    }

    /// The first text gets at most a third of `limit`.
    pub fn pair(&self, first: &str, second: &str, limit: usize) -> TokenizedInput {
        let mut input = self.single(first, limit / 3);
        input.tokens.extend(self.split(second, limit - input.second - 1));
        input.tokens.push(END);
        input
    }

    pub fn split(&self, text: &str, limit: usize) -> Vec<u32> {
        let mut tokens = Vec::new();
        for word in words(text) {
            self.push_word(&word, &mut tokens);
            if tokens.len() >= limit {
                break;
            }
        }
        tokens.truncate(limit);
        tokens
    }

    /// Adds the longest known pieces of a word from left to right, or one unknown token for all of it.
    fn push_word(&self, word: &str, tokens: &mut Vec<u32>) {
        let (before, mut rest) = (tokens.len(), word);
        while !rest.is_empty() {
            let known = |end| Some((end, *self.0.get(&key(rest.get(..end)?, rest.len() < word.len()))?));
            let longest = (1..=rest.len()).rev().take_while(|_| word.len() <= LONGEST_WORD).find_map(known);
            let Some((end, token)) = longest else {
                tokens.truncate(before);
                return tokens.push(UNKNOWN);
            };
            tokens.push(token);
            rest = &rest[end..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_split_into_their_longest_pieces() {
        let vocabulary = Vocabulary::new("cafe\n##s\nun\n##lock\n##locked\n,\n猫");
        assert_eq!(
            vocabulary.single("Cafés,\tUNLOCKED unx 猫猫", 99).tokens,
            [START, 0, 1, 5, 2, 4, UNKNOWN, 6, 6, END]
        );
        let pair = vocabulary.pair("un un un", &"cafe ".repeat(99), 9);
        assert_eq!((pair.tokens, pair.second), (vec![START, 2, END, 0, 0, 0, 0, 0, END], 3));
    }

    #[test]
    fn only_latin_script_is_readable() {
        assert!(["tea", "Tiếng Việt", "Mei writes her name as 美"].into_iter().all(is_readable));
        assert!(!["", "4711", "🙂", "私はiPhoneが好きです", "кофе"].into_iter().any(is_readable));
    }
}
