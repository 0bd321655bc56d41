//! The tools, run as real processes in a scratch home.
//!
//! The house is the built-in one, or the real Home Assistant at `HOMEAI_LIVE_URL` (see `live/run`).
//! Tests then share one house, so each sets up the states that it relies on.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests fail by panicking")]
#![allow(clippy::disallowed_methods, reason = "a test is an entry point")]

mod agents;
mod assistant;
mod calendar;
mod character;
mod editing;
mod gaze;
mod gitea;
mod ha;
mod hooks;
mod keys;
mod memory;
mod mode;
mod monitor;
mod music;
mod routine;
mod schedule;
mod served;
mod skill;
mod snapshots;
mod stored;
mod support;
mod vtube;
mod workflow;
