//! Memories and Markdown notes, and search over them by keyword and meaning.
//!
//! The JSON and Markdown files are the truth, and are read afresh by every call. The only thing derived from them is
//! a cache of vectors, looked up by the hash of a text, so nothing can go stale.

mod audience;
mod briefing;
mod config;
mod coverage;
mod encoder;
mod english;
mod index;
mod item;
mod keywords;
mod memory_file;
mod memory_store;
mod note;
mod notes;
mod passages;
mod ranking;
mod record;
mod search;
mod source;
mod subject;
#[cfg(test)]
mod tests;
mod transfer;

pub use audience::{Audience, EVERYDAY_CATEGORIES};
pub use briefing::Briefing;
pub use item::{Item, Origin, Scope};
pub use memory_store::{Added, MemoryStore};
pub use note::Note;
pub use notes::Page;
pub use search::Hit;
pub use transfer::{Imported, Line};
