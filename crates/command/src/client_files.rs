//! The files that travel with a request to the daemon.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use kit::Result;
use serde::{Deserialize, Serialize};

/// The files that a client has opened for its command.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ClientFiles {
    /// The text of each input, or why it cannot be read.
    pub(crate) inputs: BTreeMap<PathBuf, Result<String>>,
    /// For each output, whether it may be written.
    pub(crate) outputs: BTreeMap<PathBuf, Result<()>>,
}

impl ClientFiles {
    /// The files that the command may ask the client to write.
    pub fn writable(&self) -> BTreeSet<PathBuf> {
        self.outputs.iter().filter(|(_, checked)| checked.is_ok()).map(|(path, _)| path.clone()).collect()
    }
}
