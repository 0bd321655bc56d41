//! The guard: `intent -> plan (everything it can reach) -> permit`.
//!
//! Only [`Plan::permit`] makes a [`Permit`], and the clients write nothing without one.

mod agents;
mod config;
mod critical;
mod entrance_names;
mod forbidden;
mod globs;
mod inventory;
mod judge;
pub mod outline;
mod permit;
mod plan;
mod reach;
mod rules;
mod tables;
#[cfg(test)]
mod tests;
mod wording;

pub(crate) use agents::sign_notifications;
pub use critical::is_securing;
pub use forbidden::Forbidden;
pub use globs::Globs;
pub use inventory::{Restriction, restrictions};
pub use judge::{Finding, Status};
pub(crate) use permit::{Permit, Permitted};
pub use plan::{Plan, confirmation_hint};
pub(crate) use reach::{prefetch_for, scene_members};
pub use rules::Rules;
pub use tables::is_entity_domain;
pub(crate) use tables::{ENTRANCES, EVERYDAY_COVERS, only_reads};
