//! What users ask for, turned into an [`Intent`](crate::Intent).

mod aim;
mod call;
pub(crate) mod colour;
mod params;
mod values;
mod verb;

pub use call::{call, describe};
pub use params::{Given, Params};
pub use verb::{Verb, set, verb};
