//! What was seen to happen.

use std::collections::BTreeMap;

use kit::text::some_of;
use kit::{Error, Kind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::guard::Plan;
use crate::log::Line;
use crate::{Change, State};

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

/// The result of a request.
#[derive(Debug, Default, Serialize)]
pub struct WriteReport {
    /// What became of each entity.
    pub results: Vec<Row>,
    /// The data that the service answered with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Value>,
    /// What was chosen on the user's behalf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// The plan, if the request was only planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    /// What the user should know.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) changes: BTreeMap<String, Change>,
    /// For each entity that was not seen to reach a state, that state.
    #[serde(skip)]
    pub(crate) awaited: BTreeMap<String, &'static str>,
    /// The guard's refusal of a dry run, or the server's of a call.
    #[serde(skip)]
    pub(crate) refusal: Option<Error>,
}

impl WriteReport {
    /// The error that the request ends with, if any part failed or was not seen to happen.
    pub fn failure(&self) -> Option<Error> {
        let with = |outcome| self.results.iter().filter(move |row| row.outcome == outcome);
        let wrong: Vec<_> = with(Outcome::Failed).chain(with(Outcome::Unconfirmed)).collect();
        let Some(first) = wrong.first().filter(|_| self.plan.is_none() || self.refusal.is_none()) else {
            return self.refusal.clone();
        };
        let message = some_of(wrong.iter().map(|row| format!("{}: {}", row.subject(), row.detail)), 4);
        let look = match (&first.entity_id, self.awaited.get(first.subject())) {
            (Some(entity), Some(state)) => format!("ha-ctl wait {entity} {state}"),
            (Some(entity), None) => format!("ha-ctl state {entity}"),
            (None, _) => "ha-ctl test".to_owned(),
        };
        let kind = match first.outcome {
            Outcome::Failed => self.refusal.as_ref().map_or(Kind::Failed, |refusal| refusal.kind),
            _ => Kind::Unconfirmed,
        };
        let hint =
            match (with(Outcome::Unconfirmed).next(), self.refusal.as_ref().and_then(|refusal| refusal.hint.clone())) {
                (Some(_), _) => format!("it may still happen, so do not send it again; look with `{look}`"),
                (None, hint) => hint.unwrap_or(look),
            };
        Some(kind.error(message).hint(hint))
    }

    /// Says what was seen by other means, of a write that the server took with nothing to observe.
    pub fn settle(&mut self, outcome: Outcome, detail: &str) {
        for row in self.results.iter_mut().filter(|row| row.outcome == Outcome::Sent) {
            (row.outcome, row.detail) = (outcome, detail.to_owned());
        }
    }

    /// Whether the server took every call, so that its effect can be looked for.
    pub fn was_sent(&self) -> bool {
        self.plan.is_none() && self.results.iter().all(|row| row.outcome == Outcome::Sent)
    }

    /// `line`, with this as its outcome.
    pub(super) fn logged_as(&mut self, line: Line) -> Line {
        Line {
            results: self.results.clone(),
            error: self.failure(),
            changes: std::mem::take(&mut self.changes),
            ..line
        }
    }

    /// A request that moved nothing at all has failed, even if it named none of its entities.
    pub(super) fn fail_if_all_skipped(&mut self) {
        let is_scene = |row: &Row| row.subject().starts_with("scene.");
        if self.results.iter().all(|row| row.outcome == Outcome::Skipped || is_scene(row)) {
            self.results
                .iter_mut()
                .filter(|row| row.outcome == Outcome::Skipped)
                .for_each(|row| row.outcome = Outcome::Failed);
        }
    }
}
