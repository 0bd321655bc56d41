//! A small Home Assistant stand-in on loopback, for the demo and the offline tests.
//!
//! Describe a [`House`], then serve it with [`Server::start`]. It speaks the parts of the REST and
//! WebSocket APIs that homeai uses, and keeps the real server's traps: a call that matches nothing
//! succeeds, and `search/related` has blind spots. `tests/conformance` holds both to the same
//! assertions.
#![allow(clippy::disallowed_methods, reason = "it stands in for a server, which has a clock of its own")]

mod api;
mod clock;
mod devices;
mod error;
mod house;
mod json;
mod model;
mod server;
mod services;

pub use house::{House, HouseError};
pub use server::Server;
