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
    /// It comes from memories, notes or conversations. It is never logged, and never shown to an outsider.
    Private,
}

impl Sensitivity {
    /// Whether `reader` may be shown data with this label.
    pub fn may_be_read_by(self, reader: &Caller) -> bool {
        self < Self::Private || !reader.is_outsider()
    }
}
