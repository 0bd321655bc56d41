//! Writing, checking, explaining and repairing a house's automations, and editing its registries.
//!
//! Everything here reads [`hass::Facts`]. What changes the house only plans [`hass::edit::Changes`], which the
//! caller hands to the one write path.

pub mod audit;
pub mod backtest;
mod check;
pub mod consent;
pub mod diff;
pub mod draft;
mod durations;
pub mod energy;
mod masks;
mod named;
pub mod references;
pub mod registry;
pub mod rename;
pub mod runner;
pub mod save;
pub mod trace;
pub mod undo;
pub mod versions;
pub mod why_not;
pub mod yaml;
