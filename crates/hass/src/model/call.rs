//! A service call on named entities.

use std::sync::Arc;

use serde::Serialize;
use serde::ser::SerializeStruct;
use serde_json::{Map, Value};

use crate::edit::Changes;
use crate::{Service, Target, secrets};

/// One service call. Areas, labels and `all` have been replaced by their entities.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// The service.
    pub service: Service,
    /// Its entities; empty for a service that takes none.
    pub targets: Vec<Target>,
    /// Its other fields.
    pub data: Map<String, Value>,
    /// Whether to ask for the data that the service answers with.
    pub wants_response: bool,
    /// Whether its `value` is a password.
    pub(crate) value_is_secret: bool,
    pub(crate) transport: Transport,
}

/// How a call travels. What is no service passes the guard as the service that does the same.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Transport {
    Service,
    /// A WebSocket command of this type, on the call's one target.
    Command(&'static str),
    /// The configuration of the scene with this id.
    SaveScene(String),
    DeleteScene(String),
    /// An edit of the house's configuration, which may take several requests.
    Edit(Arc<Changes>),
}

impl Call {
    /// A call with no targets yet.
    pub fn new(service: Service, data: Map<String, Value>) -> Self {
        Self {
            service,
            targets: Vec::new(),
            data,
            wants_response: false,
            value_is_secret: false,
            transport: Transport::Service,
        }
    }

    /// The same call, aimed at one more entity.
    #[must_use]
    pub fn at(mut self, target: &Target) -> Self {
        self.targets.push(target.clone());
        self
    }

    /// Whether it changes how the house is set up, and not only what state it is in.
    pub fn is_edit(&self) -> bool {
        let is_call = matches!(self.transport, Transport::Service | Transport::Command(_));
        !is_call || matches!(self.service.parts(), ("scene", "create" | "delete"))
    }

    /// The documents that it replaces, if it is an edit of the house's configuration.
    pub fn changes(&self) -> Option<&Changes> {
        if let Transport::Edit(changes) = &self.transport { Some(changes) } else { None }
    }

    /// The ids of its targets.
    pub fn entities(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().map(|target| target.id.as_str())
    }

    /// Its data as it may be shown, and the secrets that were taken out of it.
    pub fn redacted(&self) -> (Map<String, Value>, Vec<String>) {
        let (mut data, mut taken) = (self.data.clone(), Vec::new());
        secrets::redact(&mut data, &mut taken);
        if let Some(value) = data.get_mut("value").filter(|_| self.value_is_secret) {
            secrets::take(value, &mut taken);
        }
        (data, taken)
    }
}

impl Serialize for Call {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut call = serializer.serialize_struct("Call", 3)?;
        call.serialize_field("service", &self.service)?;
        call.serialize_field("entities", &self.entities().collect::<Vec<_>>())?;
        call.serialize_field("data", &self.redacted().0)?;
        call.end()
    }
}

/// Takes targets out of `calls`, and with them any call that has none left.
pub(crate) fn drop_targets(calls: &mut Vec<Call>, mut unwanted: impl FnMut(&Service, &Target) -> bool) {
    calls.retain_mut(|call| {
        let was_aimed = !call.targets.is_empty();
        call.targets.retain(|target| !unwanted(&call.service, target));
        !was_aimed || !call.targets.is_empty()
    });
}
