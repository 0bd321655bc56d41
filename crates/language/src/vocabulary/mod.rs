//! The words that the algorithms know, as tables of lower-case text. They are English, except for the `replies`.
//!
//! To teach homeai another word or spelling, add it to its table. Word order is not data: the readers expect that of
//! English, so a language with another order also needs readers of its own.

pub mod names;
pub(crate) mod numbers;
pub mod replies;
pub(crate) mod times;
pub mod values;

/// Words or phrases that mean the same. Readers take the first that fits, so a phrase stands before its own beginning.
pub type Terms = &'static [&'static str];

/// The value that a table gives for a word.
pub fn look_up<T: Copy>(table: &[(Terms, T)], word: &str) -> Option<T> {
    table.iter().find(|(terms, _)| terms.contains(&word)).map(|(_, value)| *value)
}
