//! What was seen to happen.

use std::collections::BTreeMap;

use kit::text::some_of;
use kit::{Error, Kind};
use serde::Serialize;
use serde_json::Value;

use crate::Change;
use crate::guard::Plan;
use crate::log::Line;
use crate::model::outcome::{Outcome, Row};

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
