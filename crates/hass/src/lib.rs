//! A Home Assistant client whose writes are guarded and verified.
//!
//! Reading is [`House::survey`]. Writing is [`House::act`], which is the only door:
//! a [`request`] becomes an [`Intent`], the [`guard`] plans its reach and permits it, and
//! [`write`](mod@write) sends it and watches what happens.

mod attributes;
mod client;
pub mod config;
mod facts;
pub mod guard;
mod house;
pub mod id;
mod intent;
mod knobs;
pub mod log;
mod lookup;
pub mod names;
pub mod registry;
pub mod request;
pub mod secrets;
pub mod services;
mod session;
mod state;
mod target;
pub mod write;

pub use attributes::Attributes;
pub use facts::Facts;
pub use house::House;
pub use id::Service;
pub use intent::{Call, Intent};
pub use lookup::{Origin, Target};
pub use state::State;
