//! Published states, the contexts that caused them, and their times.

use std::sync::Arc;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};
use chrono_tz::Tz;
use serde::Serialize;
use serde_json::{Value, json};

use super::ids;
use crate::json::{Map, object};

/// The house's time zone.
pub const ZONE: Tz = Tz::Europe__Berlin;

/// Who or what set something off. Everything that follows from one call shares its context.
#[derive(Clone, Serialize)]
pub struct Context {
    pub id: String,
    pub parent_id: Option<String>,
    pub user_id: Option<String>,
    /// The logbook's `context_*` fields.
    #[serde(skip)]
    pub cause: Arc<Map>,
}

impl Context {
    /// A change that nobody asked for, such as a cover arriving.
    pub fn anonymous() -> Self {
        Self { id: ids::fresh(), parent_id: None, user_id: None, cause: Arc::default() }
    }

    /// The fields that differ from those of `old`, or a bare id if only that does.
    fn difference(&self, old: &Self) -> Value {
        let (mut fields, old) = (object(json!(self)), json!(old));
        fields.retain(|key, value| old[key] != *value);
        if fields.len() == 1 { json!(self.id) } else { fields.into() }
    }

    fn compressed(&self) -> Value {
        if self.parent_id.is_none() && self.user_id.is_none() { json!(self.id) } else { json!(self) }
    }
}

pub struct State {
    pub entity_id: String,
    pub state: String,
    pub attributes: Map,
    pub last_changed: DateTime<Utc>,
    pub last_updated: DateTime<Utc>,
    pub context: Context,
}

impl State {
    pub fn to_json(&self) -> Value {
        json!({
            "entity_id": self.entity_id,
            "state": self.state,
            "attributes": self.attributes,
            "last_changed": rfc3339(self.last_changed),
            "last_reported": rfc3339(self.last_updated),
            "last_updated": rfc3339(self.last_updated),
            "context": self.context,
        })
    }

    /// The short form of `subscribe_entities`.
    pub fn compressed(&self) -> Value {
        let (context, changed) = (self.context.compressed(), timestamp(self.last_changed));
        let mut short = json!({"s": self.state, "a": self.attributes, "c": context, "lc": changed});
        if !self.is_new_state() {
            short["lu"] = json!(timestamp(self.last_updated));
        }
        short
    }

    /// False if only attributes changed.
    pub fn is_new_state(&self) -> bool {
        self.last_changed == self.last_updated
    }

    /// What to add to (`+`) and take from (`-`) the short form of `old` to arrive at this state.
    fn difference(&self, old: &Self) -> Value {
        let time = timestamp(self.last_updated);
        let mut added = if self.is_new_state() { json!({"s": self.state, "lc": time}) } else { json!({"lu": time}) };
        if self.context.id != old.context.id {
            added["c"] = self.context.difference(&old.context);
        }
        for (key, value) in &self.attributes {
            if old.attributes.get(key) != Some(value) {
                added["a"][key] = value.clone();
            }
        }
        let gone: Vec<_> = old.attributes.keys().filter(|key| !self.attributes.contains_key(*key)).collect();
        if gone.is_empty() { json!({"+": added}) } else { json!({"+": added, "-": {"a": gone}}) }
    }
}

/// An entity appeared, changed or went away.
#[derive(Clone)]
pub struct Change {
    pub entity_id: String,
    pub old: Option<Arc<State>>,
    pub new: Option<Arc<State>>,
}

impl Change {
    /// The data of a `state_changed` event.
    pub fn to_json(&self) -> Value {
        let [old, new] = [&self.old, &self.new].map(|state| state.as_deref().map(State::to_json));
        json!({"entity_id": self.entity_id, "old_state": old, "new_state": new})
    }

    /// An event of `subscribe_entities`.
    pub fn compressed(&self) -> Value {
        match (&self.old, &self.new) {
            (_, None) => json!({"r": [self.entity_id]}),
            (None, Some(new)) => json!({"a": {&self.entity_id: new.compressed()}}),
            (Some(old), Some(new)) => json!({"c": {&self.entity_id: new.difference(old)}}),
        }
    }
}

pub fn rfc3339(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Micros, false)
}

pub fn timestamp(time: DateTime<Utc>) -> f64 {
    time.timestamp_micros() as f64 / 1e6
}

/// An instant. A bare date, or a time without an offset, is in the house's zone.
pub fn parse_time(text: &str) -> Option<DateTime<Tz>> {
    if let Ok(instant) = DateTime::parse_from_rfc3339(text) {
        return Some(instant.with_timezone(&ZONE));
    }
    let midnight = |date: NaiveDate| date.and_time(NaiveTime::MIN);
    let wall = text.replace(' ', "T").parse::<NaiveDateTime>().or_else(|_| text.parse().map(midnight));
    wall.ok()?.and_local_timezone(ZONE).earliest()
}
