//! The guard: `intent -> plan (everything it can reach) -> permit`.
//!
//! Only [`Plan::permit`] makes a [`Permit`], and the clients write nothing without one.

mod config;
mod critical;
mod entrance_names;
mod forbidden;
mod inventory;
mod judge;
mod plan;
mod reach;
mod rules;
mod tables;
#[cfg(test)]
mod tests;

pub use forbidden::Forbidden;
pub use inventory::{Restriction, restrictions};
pub use judge::{Finding, Status};
pub use plan::{Plan, confirmation_hint};
pub(crate) use reach::{ask_ahead, scene_members};
pub use rules::{Globs, Rules};
use serde_json::{Value, json};
pub use tables::is_entity_domain;
pub(crate) use tables::{ENTRANCES, EVERYDAY_COVERS, only_reads};

use crate::write::intent::Route;
use crate::{Call, Service, Target};

/// Leave to send some calls, exactly as they were checked.
#[derive(Debug)]
pub(crate) struct Permit {
    calls: Vec<Call>,
}

/// One call of a [`Permit`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Permitted<'a>(&'a Call);

impl Permit {
    pub fn calls(&self) -> impl Iterator<Item = Permitted<'_>> {
        self.calls.iter().map(Permitted)
    }

    /// Gives up some targets. Less than what was checked is always safe to send.
    pub fn drop_targets(&mut self, unwanted: impl FnMut(&Service, &Target) -> bool) {
        crate::write::intent::drop_targets(&mut self.calls, unwanted);
    }
}

impl<'a> Permitted<'a> {
    pub fn call(self) -> &'a Call {
        self.0
    }

    /// The call as a WebSocket command.
    pub fn command(self) -> Value {
        let Call { service, data, wants_response, targets, route, .. } = self.0;
        if let Route::Command(kind) = route {
            let head = [("type".to_owned(), json!(kind)), ("entity_id".to_owned(), json!(self.0.entities().next()))];
            return data.clone().into_iter().chain(head).collect();
        }
        let mut command =
            json!({"type": "call_service", "domain": service.domain, "service": service.name, "service_data": data});
        if !targets.is_empty() {
            command["target"] = json!({"entity_id": self.0.entities().collect::<Vec<_>>()});
        }
        if *wants_response {
            command["return_response"] = true.into();
        }
        command
    }
}
