//! Names as people say them: comparing them, picking one from a list, and suggesting near ones.
//!
//! [`pick`] chooses, so it refuses when in doubt. [`closest`] only suggests, so it is generous.

mod closest;
mod fold;
mod phrase;
mod pick;
mod spelling;
#[cfg(test)]
mod tests;
mod word_set;

pub use closest::closest;
pub use fold::fold;
pub use phrase::{Overlap, Phrase, is_number, is_plural_of, overlap, same_word};
pub use pick::{Pick, pick, prefer, says_too_little, spelt_alike};
pub use spelling::{Lexicon, is_contrast};
pub use word_set::WordSet;

/// The longest text that is matched, in bytes. Home Assistant cuts ids and states at 255.
pub const MAX_TEXT: usize = 1024;
