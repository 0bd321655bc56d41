//! The house as it is now: entities, their states, and who is listening.

mod entity;
mod furnish;
mod groups;
pub mod ids;
mod state;
mod target;
mod world;

pub use entity::{Entity, Patch};
pub use state::{Change, Context, State, ZONE, parse_time, rfc3339, timestamp};
pub use target::Target;
pub use world::{Hub, Interest, Subscription, User, World};
