//! What users ask for, named_properties into an [`Intent`](crate::Intent).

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
mod verb_table;

pub use call::{call, call_on, describe};
pub use params::{Given, Params};
pub(crate) use selection::{property_value, unknown_property};
pub use set::{set, set_on};
pub use verb::{verb, verb_on};
pub use verb_table::Verb;
