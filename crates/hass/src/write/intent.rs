//! What a request asks of the house, spelt out as calls on entities, before the guard has seen it.

use crate::Call;
use crate::write::Row;

/// Calls that are checked together, and sent together or not at all.
#[derive(Debug, Default)]
pub struct Intent {
    /// The calls. Those on the same entity are sent in this order.
    pub calls: Vec<Call>,
    /// Targets that cannot take part, with the reason.
    pub settled: Vec<Row>,
    /// Old-style groups that were addressed and have been replaced by their members.
    pub through: Vec<String>,
    /// What the user should know, such as a parameter that a device cannot honour.
    pub notes: Vec<String>,
    /// Speech or a notification by the configured route, which answers to the block list alone.
    pub is_announcement: bool,
    /// What was chosen on the user's behalf, such as the route of speech or the track that a search found.
    pub via: Option<String>,
    /// The run that this undoes.
    pub(crate) undoes: Option<String>,
}

impl Intent {
    /// Adds a call, folding it into an earlier one that differs only in its targets.
    pub fn add(&mut self, call: Call) {
        let twin = |other: &&mut Call| other.service == call.service && other.data == call.data;
        match self.calls.iter_mut().find(twin).filter(|twin| !twin.targets.is_empty() && !call.targets.is_empty()) {
            Some(twin) => {
                twin.value_is_secret |= call.value_is_secret;
                twin.targets.extend(call.targets);
            }
            None => self.calls.push(call),
        }
    }

    /// Adds a note, unless it has been made already.
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl From<Call> for Intent {
    fn from(call: Call) -> Self {
        Self { calls: vec![call], ..Self::default() }
    }
}
