//! The proof that the guard has checked some calls. The clients write nothing without it.

use serde_json::{Value, json};

use crate::model::call::Transport;
use crate::{Call, Service, Target};

/// Permission to send some calls, exactly as they were checked.
#[derive(Debug)]
pub(crate) struct Permit {
    pub(super) calls: Vec<Call>,
}

/// One call of a [`Permit`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Permitted<'a> {
    call: &'a Call,
    /// For an edit, the one of its WebSocket commands that is to be sent.
    part: Option<&'a Value>,
}

impl Permit {
    pub fn calls(&self) -> impl Iterator<Item = Permitted<'_>> {
        self.calls.iter().map(|call| Permitted { call, part: None })
    }

    /// Gives up some targets. Less than what was checked is always safe to send.
    pub fn drop_targets(&mut self, unwanted: impl FnMut(&Service, &Target) -> bool) {
        crate::model::call::drop_targets(&mut self.calls, unwanted);
    }
}

impl<'a> Permitted<'a> {
    pub fn call(self) -> &'a Call {
        self.call
    }

    /// The permit for one command of an edit, which may take several to make or to take back.
    pub fn part(self, command: &'a Value) -> Self {
        Self { part: self.call.changes().map(|_| command), ..self }
    }

    /// The call as a WebSocket command.
    pub fn command(self) -> Value {
        if let Some(part) = self.part {
            return part.clone();
        }
        let Call { service, data, wants_response, targets, transport, .. } = self.call;
        if let Transport::Command(kind) = transport {
            let head = [("type".to_owned(), json!(kind)), ("entity_id".to_owned(), json!(self.call.entities().next()))];
            return data.clone().into_iter().chain(head).collect();
        }
        let mut command =
            json!({"type": "call_service", "domain": service.domain, "service": service.name, "service_data": data});
        if !targets.is_empty() {
            command["target"] = json!({"entity_id": self.call.entities().collect::<Vec<_>>()});
        }
        if *wants_response {
            command["return_response"] = true.into();
        }
        command
    }
}
