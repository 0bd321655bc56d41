//! Removing from a text what does not count in a name.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::vocabulary::names::AND;

/// The text in lower case, without accents or apostrophes, its words parted by single spaces.
///
/// Marks that make a different letter (Japanese が, Russian й, Indic vowels) are kept. A text of
/// symbols alone, such as an emoji, is only trimmed, so that two of them stay apart.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        text.chars().for_each(|c| push(&mut folded, c.to_ascii_lowercase()));
    } else {
        // Decomposing ´ would turn it into a space and an accent, and ™ into letters.
        let letters = text.chars().filter(|c| !matches!(c, '´' | '™')).nfkd();
        letters.flat_map(char::to_lowercase).for_each(|c| push(&mut folded, c));
    }
    if folded.ends_with(' ') {
        folded.pop();
    }
    if folded.is_empty() { text.trim().to_owned() } else { folded }
}

fn push(folded: &mut String, c: char) {
    match c {
        'a'..='z' | '0'..='9' => folded.push(c),
        ' ' => end_word(folded),
        '\'' | '`' | '‘' | '’' | 'ʼ' | 'ʻ' | '′' => {}
        // Soft hyphens, joiners, variation selectors and byte order marks are invisible.
        '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => {}
        '&' => {
            end_word(folded);
            folded.push_str(AND);
            folded.push(' ');
        }
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'þ' => folded.push_str("th"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' | 'ð' => folded.push('d'),
        'ħ' => folded.push('h'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        '\u{306}' if folded.ends_with('и') => folded.push(c),
        // Accents, and the optional vowel points of Hebrew and Arabic.
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5c1}'..='\u{5c2}' => {}
        '\u{64b}'..='\u{652}' => {}
        _ if c.is_alphanumeric() || is_combining_mark(c) => folded.push(c),
        _ => end_word(folded),
    }
}

fn end_word(folded: &mut String) {
    if !folded.is_empty() && !folded.ends_with(' ') {
        folded.push(' ');
    }
}
