//! Edits of the house's configuration: automations, scripts, registries and the like.
//!
//! An edit is a set of [`Changes`], each of which replaces one document. It passes [`House::act`](crate::House::act) as
//! one call, so it is guarded and logged like any write. Swapping each document's two versions takes it back.

pub(crate) mod apply;
pub(crate) mod changes;
pub mod ids;
pub(crate) mod journal;
mod keys;
mod own_files;
mod read;
mod request;

pub use changes::{Changes, Edit, HELPER_DOMAINS, Item, Place, Rename, digest};
pub use journal::{Journal, Record};
pub use keys::with_current_keys;
pub use own_files::settings_name;
pub use read::{Document, needs_admin};
pub use request::intent;

pub use crate::client::Read;
