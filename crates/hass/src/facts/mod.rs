//! What is known of the house, and how it is fetched.

pub(crate) mod link;
pub(crate) mod own_link;
pub(crate) mod prefetch;
pub(crate) mod session;
pub(crate) mod snapshot;
mod view;
mod visibility;

pub(crate) use snapshot::Scope;
pub use view::Facts;
pub(crate) use view::Missed;
