//! The house as it is now: entities, their states, and who is listening.

mod build;
pub mod calendar_event;
mod entity;
mod groups;
mod home;
pub mod ids;
pub mod recurrence;
mod state;
mod target;

pub use entity::{Entity, Patch};
pub use home::{HomeState, SharedHome, Subscription, SubscriptionFilter, User};
pub use state::{Change, Context, State, ZONE, parse_time, rfc3339, timestamp};
pub use target::Target;
