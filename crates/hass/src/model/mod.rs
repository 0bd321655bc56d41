//! Home Assistant's own data: ids, states, registries and services.

pub(crate) mod attributes;
pub(crate) mod call;
pub mod id;
pub(crate) mod outcome;
pub(crate) mod property;
pub mod registry;
pub(crate) mod scene_state;
pub mod secrets;
pub mod services;
pub(crate) mod state;
pub(crate) mod states;
pub(crate) mod target;
