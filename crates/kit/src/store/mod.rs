//! Users' files: read with a limit, changed under a lock, replaced in one step.
//!
//! Other programs read and write the same files. Give every stored struct a
//! `#[serde(flatten)]` map, so that their fields survive our changes.

mod digits;
mod files;
mod lines;
mod paths;
mod pending;
mod rotation;

pub use digits::with_original_digits;
pub use files::{
    JSON_LIMIT, list, lock, lock_within, open_append, read, read_text, remove, remove_locked, replace, replace_within,
    rewrite, try_lock, update, write,
};
pub use lines::{append_lines, newest_first};
pub use paths::{folder_of, is_at};
pub use pending::{PendingFile, is_pending_file, remove_abandoned};
pub use rotation::{log_files, open_log};
