//! The state of one entity. It holds no secrets, so no code can show them.

use chrono::{DateTime, Utc};
use kit::secret::REDACTED;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::attributes::CommonAttributes;
use crate::{Attributes, id};

/// What an entity reports.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Its id.
    pub entity_id: String,
    /// Its main value: `on`, `locked`, `21.5`.
    pub state: String,
    /// Everything else that it reports.
    #[serde(default)]
    pub attributes: Attributes,
    /// When `state` last changed.
    #[serde(default, serialize_with = "kit::text::rfc3339")]
    pub last_changed: DateTime<Utc>,
    /// When anything about it last changed.
    #[serde(default, serialize_with = "kit::text::rfc3339")]
    pub last_updated: DateTime<Utc>,
}

/// A time as the WebSocket API gives it. It is rounded as the server rounds it for the REST API.
pub(crate) fn from_seconds(seconds: f64) -> DateTime<Utc> {
    let micros = (seconds.fract() * 1e6).round_ties_even() as i64;
    DateTime::from_timestamp_micros((seconds as i64).saturating_mul(1_000_000).saturating_add(micros))
        .unwrap_or_default()
}

impl State {
    /// The domain of its id.
    pub fn domain(&self) -> &str {
        id::domain(&self.entity_id)
    }

    /// What people call it.
    pub fn name(&self) -> &str {
        self.attributes.common().friendly_name.as_deref().unwrap_or(&self.entity_id)
    }

    /// An attribute that is text.
    pub fn text(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute)?.as_str()
    }

    /// An attribute that is a number.
    pub fn number(&self, attribute: &str) -> Option<f64> {
        self.attributes.get(attribute)?.as_f64()
    }

    /// The texts in an attribute that is a list.
    pub fn list(&self, attribute: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.attributes.get(attribute).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// Its `device_class`.
    pub fn class(&self) -> Option<&str> {
        self.attributes.common().device_class.as_deref()
    }

    /// Its `unit_of_measurement`.
    pub fn unit(&self) -> Option<&str> {
        self.attributes.common().unit_of_measurement.as_deref()
    }

    /// Whether it has all of these `supported_features` bits.
    pub fn supports(&self, bits: u64) -> bool {
        self.attributes.get("supported_features").and_then(Value::as_u64).unwrap_or(0) & bits == bits
    }

    /// Whether the server can talk to it.
    pub fn is_available(&self) -> bool {
        self.state != "unavailable"
    }

    /// Whether its state is only the server's guess, as with a one-way radio plug.
    pub fn is_assumed(&self) -> bool {
        self.attributes.get("assumed_state") == Some(&Value::Bool(true))
    }

    /// The members, if this is a group. A device that merely points at others of another kind is none.
    pub fn members(&self) -> Vec<&str> {
        let named = match self.attributes.common() {
            CommonAttributes { entity_id: Some(_), .. } => "entity_id",
            CommonAttributes { group_entities: Some(_), .. } => "group_entities",
            _ => return Vec::new(),
        };
        match self.domain() {
            "scene" => Vec::new(),
            "group" => self.list(named).collect(),
            own => self.list(named).filter(|member| id::domain(member) == own && *member != self.entity_id).collect(),
        }
    }

    /// The state with its unit, as people read it.
    pub fn reading(&self) -> String {
        match self.unit() {
            Some(unit) if self.state.parse::<f64>().is_ok() => [&self.state, " ", unit].concat(),
            _ => self.state.clone(),
        }
    }

    /// Whether its value is a password.
    pub fn holds_password(&self) -> bool {
        self.attributes.common().mode.as_deref() == Some("password")
    }

    /// Blanks the value of a state that has just arrived, if it is a password.
    pub(crate) fn hide_password(&mut self) {
        if self.holds_password() && self.is_available() {
            self.state = REDACTED.into();
        }
    }
}

#[cfg(test)]
impl State {
    /// A state for tests.
    pub(crate) fn sample(entity_id: &str, state: &str, attributes: Value) -> Self {
        let attributes = attributes.as_object().cloned().unwrap_or_default().into();
        Self { entity_id: entity_id.into(), state: state.into(), attributes, ..Self::default() }
    }
}
