//! What became of an entity that was written to.

use serde::{Deserialize, Serialize};

use crate::State;

/// What became of one entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It was seen to happen.
    Changed,
    /// It was so already.
    Unchanged,
    /// It is on its way.
    Moving,
    /// The server took the call, and there is nothing to observe.
    Sent,
    /// It is one of several, and could not take part.
    Skipped,
    /// It is unavailable, jammed or refused.
    Failed,
    /// It was sent, and not seen to happen in time.
    Unconfirmed,
}

/// The result for one entity, or for a call that has none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The entity; `None` for a service that is aimed at none.
    pub entity_id: Option<String>,
    /// What people call the entity, or the service's name.
    pub name: String,
    /// Its state before.
    pub before: Option<String>,
    /// Its state when we stopped watching.
    pub after: Option<String>,
    /// What became of it.
    pub outcome: Outcome,
    /// The values that were set, as the device reports them, or the cause of a failure.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

impl Row {
    /// The row of an entity that nothing was sent to.
    pub fn unmoved(state: &State, outcome: Outcome, detail: impl Into<String>) -> Self {
        let now = Some(state.state.clone());
        let (entity_id, name) = (Some(state.entity_id.clone()), state.name().to_owned());
        Self { entity_id, name, before: now.clone(), after: now, outcome, detail: detail.into() }
    }

    /// The entity's id, or the service's name.
    pub fn subject(&self) -> &str {
        self.entity_id.as_deref().unwrap_or(&self.name)
    }
}
