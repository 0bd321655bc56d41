//! The error for a sentence that is not carried out.

use kit::{Error, Kind};

/// A refusal, with the reason. The reason may be spoken, so it names no command.
pub fn because(reason: impl Into<String>) -> Error {
    Kind::NotFound.error(reason)
}

/// Words of the sentence, as a message may repeat them. A long number may be a code, and is left out.
pub fn quoted(words: &str) -> String {
    let is_code = |word: &str| word.bytes().filter(u8::is_ascii_digit).count() >= 4;
    let shown: Vec<_> = words.split(' ').map(|word| if is_code(word) { "..." } else { word }).collect();
    format!("\"{}\"", shown.join(" "))
}
