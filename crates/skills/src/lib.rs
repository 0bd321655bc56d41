//! Skills and hooks: folders that describe themselves in a Markdown file, and may hold something to run.

mod bundled;

pub use bundled::bundled;
