//! What the commands that edit the house have in common.

mod making;
mod own_files;
mod report;
mod undoing;

pub(crate) use making::{address, make, may_see_configurations, require_consent, spinner};
pub(crate) use own_files::{own_files, own_references};
pub(crate) use report::Edited;
pub(crate) use undoing::{interrupted, take_back_interrupted, undo};
