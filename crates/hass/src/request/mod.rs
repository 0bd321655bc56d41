//! What users ask for, turned into an [`Intent`](crate::Intent).

mod call;
pub(crate) mod colour;
mod groups;
mod moments;
mod params;
mod selection;
mod set;
mod targets;
mod thermostat;
mod values;
mod verb;

pub use call::{call, call_on, describe};
pub use params::{Given, Params};
pub(crate) use selection::{for_knob, unknown_knob};
pub use set::set;
pub use verb::{Verb, verb, verb_on};
