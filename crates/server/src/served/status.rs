//! What the daemon says about its serving.

use serde::{Deserialize, Serialize};

/// The state of a running daemon.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    /// Its version.
    pub version: String,
    /// How many commands it has run for other processes.
    pub commands_served: u64,
    /// Its mirror of the house.
    pub mirror: hass::mirror::MirrorStatus,
    /// Why it does not serve the process that asks.
    pub not_served: Option<String>,
}
