//! Commands that the daemon runs for other processes.
//!
//! A client sends a [`CommandLine`], and gets [`Frame`]s back. [`execute`] and [`Output`] are the two ends of that,
//! whatever carries it. `client` and `socket` carry it over the daemon's Unix socket.

mod address;
pub(crate) mod client;
mod connection;
mod eligibility;
mod execute;
mod output;
mod service;
mod socket;
mod status;
pub mod wire;

pub use client::{Handover, hand_over, status};
pub use eligibility::can_be_served;
pub use execute::{FrameSink, execute};
pub use output::Output;
pub(crate) use socket::CommandSocket;
pub use status::Status;
pub use wire::{CommandLine, Frame};
