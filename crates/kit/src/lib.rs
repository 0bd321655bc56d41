//! What everything needs: errors, the environment, settings, secrets, text and the file store.

pub mod clock;
pub mod env;
pub mod error;
pub mod file_cache;
pub mod interrupt;
pub mod keys;
pub mod resources;
pub mod secret;
pub mod settings;
pub mod store;
pub mod text;

pub use error::{Cause, Error, Kind, Result};
