//! Sends the same raw requests, with the same assertions, to the demo house and, when
//! `HOMEAI_LIVE_URL` is set, to the real server that `live/home-assistant` starts.
//!
//! The real house outlives a test, so each test first puts what it needs into a known state.
#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "these are test helpers")]
#![allow(clippy::disallowed_methods, reason = "a test is an entry point")]

mod behaviour;
mod client;
mod devices;
mod likeness;
mod organiser;
mod other_homes;
mod protocol;
mod targets;
