//! From what a user typed to entities of the live house.

pub(crate) mod lookup;
pub mod names;
