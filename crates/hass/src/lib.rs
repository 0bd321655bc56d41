//! A Home Assistant client whose writes are guarded and verified.
//!
//! [`House::with_facts`] reads, and [`House::act`] is the only way to write. The folders follow the steps of a write:
//! `resolve` turns names into entities, [`request`] makes an [`Intent`], the [`guard`] plans its reach and permits it,
//! [`write`](mod@write) sends it and watches what happens, and [`log`] records it.

mod client;
pub mod config;
pub mod edit;
mod facts;
mod features;
pub mod guard;
mod house;
pub mod integrations;
pub mod log;
pub mod mirror;
mod model;
pub mod request;
mod resolve;
mod scope;
pub mod write;

pub use facts::Facts;
pub use features::follow::HouseEvent;
pub use features::{assist, calendar, history, media, overview, phones, scenes, speech, todo, weather};
pub use house::House;
pub use model::attributes::Attributes;
pub use model::call::Call;
pub use model::id::Service;
pub use model::scene_state::Change;
pub use model::state::State;
pub use model::target::{Origin, Target};
pub use model::{id, registry, secrets, services};
pub use resolve::lookup::the_one;
pub use resolve::names;
pub use scope::{CallerScope, ScopeRule};
pub use write::intent::Intent;
pub use write::undo::LastRun;
