//! Who may read a piece of data.

use serde::{Deserialize, Serialize};

use crate::Caller;

/// A label that data gets where it is read, and that goes with it into output, logs, announcements and prompts.
/// Data from several sources has the highest of their labels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sensitivity {
    /// It holds nothing of the home, as a help text does.
    #[default]
    Public,
    /// It is about the home, but every caller whose policy allows the command may read it.
    Household,
    /// It comes from a private store, but only the part that an outsider may read was used. It is never logged, so
    /// that deleting it from its store leaves no copy.
    Shareable,
    /// It comes from memories, notes, conversations or a skill's script. It is never logged, and never shown to an
    /// outsider.
    Private,
}

impl Sensitivity {
    /// The label of what a private store has given to `reader`, after withholding what that reader may not see.
    pub fn of_private_store(reader: &Caller) -> Self {
        if reader.is_outsider() { Self::Shareable } else { Self::Private }
    }

    /// Whether data with this label may be written to a log or handed to a hook.
    pub fn may_be_logged(self) -> bool {
        self < Self::Shareable
    }

    /// Whether `reader` may be shown data with this label.
    pub fn may_be_read_by(self, reader: &Caller) -> bool {
        self < Self::Private || !reader.is_outsider()
    }
}
