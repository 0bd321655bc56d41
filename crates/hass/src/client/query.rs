//! The WebSocket commands that change nothing. No other can be sent without a permit.

use serde::Serialize;
use serde_json::{Map, Value};

/// A command that only reads.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Read {
    Ping,
    GetConfig,
    GetServices,
    SubscribeEntities,
    UnsubscribeEvents,
    ExtractFromTarget,
    #[serde(rename = "auth/current_user")]
    CurrentUser,
    #[serde(rename = "config/area_registry/list")]
    Areas,
    #[serde(rename = "config/floor_registry/list")]
    Floors,
    #[serde(rename = "config/device_registry/list")]
    Devices,
    #[serde(rename = "config/entity_registry/list")]
    Registry,
    #[serde(rename = "config/entity_registry/get_entries")]
    Entries,
    #[serde(rename = "entity/source")]
    Sources,
    #[serde(rename = "search/related")]
    Related,
    #[serde(rename = "script/config")]
    ScriptConfig,
    #[serde(rename = "automation/config")]
    AutomationConfig,
}

/// A reading command with its fields, as JSON text without an id. Equal queries have equal answers.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Query(String);

impl Read {
    /// This command with `fields`, which is a JSON object.
    pub fn with(self, fields: Value) -> Query {
        let mut command = if let Value::Object(fields) = fields { fields } else { Map::new() };
        command.insert("type".into(), serde_json::json!(self));
        Query(Value::Object(command).to_string())
    }
}

impl From<Read> for Query {
    fn from(read: Read) -> Self {
        read.with(Value::Null)
    }
}

impl Query {
    pub(super) fn json(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
