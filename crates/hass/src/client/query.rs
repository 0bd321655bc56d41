//! The WebSocket commands that change nothing. No other can be sent without a permit.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::edit::HELPER_DOMAINS;
use crate::{Service, guard, id};

/// A command that only reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant is one of the server's commands")]
pub enum Read {
    Ping,
    GetConfig,
    GetServices,
    SubscribeEntities,
    SubscribeEvents,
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
    #[serde(rename = "config_entries/get")]
    ConfigEntries,
    #[serde(rename = "entity/source")]
    Sources,
    #[serde(rename = "search/related")]
    Related,
    #[serde(rename = "script/config")]
    ScriptConfig,
    #[serde(rename = "automation/config")]
    AutomationConfig,
    #[serde(rename = "config/auth/list")]
    Users,
    #[serde(rename = "history/history_during_period")]
    History,
    #[serde(rename = "recorder/statistics_during_period")]
    Statistics,
    #[serde(rename = "logbook/get_events")]
    Logbook,
    #[serde(rename = "trace/list")]
    Traces,
    #[serde(rename = "trace/get")]
    Trace,
    #[serde(rename = "conversation/agent/homeassistant/debug")]
    Recognise,
    #[serde(rename = "frontend/get_translations")]
    Translations,
    #[serde(rename = "assist_pipeline/pipeline/list")]
    Pipelines,
    ValidateConfig,
    #[serde(rename = "config/label_registry/list")]
    Labels,
    #[serde(rename = "config/entity_registry/get")]
    Entry,
    #[serde(rename = "blueprint/list")]
    Blueprints,
    #[serde(rename = "blueprint/substitute")]
    SubstituteBlueprint,
    #[serde(rename = "lovelace/dashboards/list")]
    Dashboards,
    #[serde(rename = "lovelace/config")]
    Dashboard,
    #[serde(rename = "energy/get_prefs")]
    EnergyPreferences,
    #[serde(rename = "energy/info")]
    EnergyInfo,
    #[serde(rename = "recorder/list_statistic_ids")]
    StatisticIds,
    #[serde(rename = "repairs/list_issues")]
    Repairs,
    #[serde(rename = "system_log/list")]
    SystemLog,
}

/// A reading command with its fields, as JSON text without an id. Equal queries have equal answers.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Query {
    /// `None` for the call of a service that only reads, and for a list of helpers.
    read: Option<Read>,
    json: Arc<str>,
}

impl Read {
    /// This command with `fields`, which is a JSON object.
    pub(crate) fn with(self, fields: Value) -> Query {
        let mut command = if let Value::Object(fields) = fields { fields } else { Map::new() };
        command.insert("type".into(), json!(self));
        Query { read: Some(self), json: Value::Object(command).to_string().into() }
    }
}

impl From<Read> for Query {
    fn from(read: Read) -> Self {
        read.with(Value::Null)
    }
}

impl Query {
    /// A call of a service for its response; `None` unless the guard knows that it only reads.
    pub fn response(service: &Service, entity: &str, data: Value) -> Option<Self> {
        let command = json!({
            "type": "call_service", "domain": service.domain, "service": service.name,
            "target": {"entity_id": entity}, "service_data": data, "return_response": true,
        });
        guard::only_reads(service).then(|| Self { read: None, json: command.to_string().into() })
    }

    /// The query for the helpers of a domain; `None` if it is no helper's domain.
    pub fn helpers(domain: &str) -> Option<Self> {
        let json = json!({"type": format!("{domain}/list")}).to_string().into();
        HELPER_DOMAINS.contains(&domain).then_some(Self { read: None, json })
    }

    /// The query for the configuration of a script or automation.
    pub fn config_of(entity: &str) -> Self {
        let read = if id::domain(entity) == "script" { Read::ScriptConfig } else { Read::AutomationConfig };
        read.with(json!({"entity_id": entity}))
    }

    /// Its command; `None` for the call of a service.
    pub fn read(&self) -> Option<Read> {
        self.read
    }

    /// Whether a write can change the answer, as it can a list's items.
    pub fn is_response(&self) -> bool {
        matches!(self.read, None | Some(Read::Traces | Read::Trace))
    }

    pub(super) fn json(&self) -> &str {
        &self.json
    }
}

impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.json)
    }
}
