//! A Home Assistant client whose writes are guarded and verified.
//!
//! Reading is [`House::survey`]. Writing is [`House::act`], which is the only door:
//! a [`request`] becomes an [`Intent`], the [`guard`] plans its reach and permits it, and
//! [`write`](mod@write) sends it and watches what happens.

mod attributes;
pub mod calendar;
mod client;
pub mod config;
mod facts;
mod follow;
pub mod guard;
mod house;
pub mod id;
pub mod integrations;
mod intent;
mod knobs;
pub mod log;
mod lookup;
pub mod media;
pub mod names;
pub mod overview;
pub mod past;
pub mod registry;
pub mod request;
mod roster;
pub mod scenes;
pub mod secrets;
pub mod services;
mod session;
mod snapshot;
pub mod speech;
mod state;
mod states;
mod target;
pub mod todo;
mod undo;
pub mod write;

pub use attributes::Attributes;
pub use facts::Facts;
pub use follow::HouseEvent;
pub use house::House;
pub use id::Service;
pub use intent::{Call, Intent};
pub use lookup::{Origin, Target, the_one};
pub use snapshot::Change;
pub use state::State;
pub use undo::LastRun;
