//! What is known of the house, and how it is fetched.

pub(crate) mod prefetch;
pub(crate) mod session;
mod snapshot;

pub use snapshot::Facts;
pub(crate) use snapshot::{Missed, Scope};
