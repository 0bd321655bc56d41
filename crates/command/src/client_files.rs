//! The files that travel with a request to the daemon.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The files that a client has opened for its command.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ClientFiles {
    /// The text of each input.
    pub(crate) inputs: BTreeMap<PathBuf, String>,
    /// The outputs, none of which exists yet. The command may ask the client to write these.
    pub outputs: BTreeSet<PathBuf>,
}
