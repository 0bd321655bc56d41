//! The server's events. Those of `subscribe_entities` bring whole states at first, then what changes, under short keys.

use std::collections::HashMap;

use serde::Deserialize;

use crate::model::state::from_seconds;
use crate::model::states::States;
use crate::{Attributes, State};

/// One event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Event {
    #[serde(rename = "a")]
    added: HashMap<String, Fields>,
    #[serde(rename = "c")]
    changed: HashMap<String, Diff>,
    #[serde(rename = "r")]
    pub removed: Vec<String>,
    /// What an event of `subscribe_events` says.
    pub data: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diff {
    #[serde(rename = "+")]
    new: Fields,
    #[serde(rename = "-")]
    gone: Gone,
}

#[derive(Default, Deserialize)]
struct Fields {
    #[serde(rename = "s")]
    state: Option<String>,
    #[serde(rename = "a")]
    attributes: Option<Attributes>,
    #[serde(rename = "lc")]
    last_changed: Option<f64>,
    #[serde(rename = "lu")]
    last_updated: Option<f64>,
}

#[derive(Default, Deserialize)]
struct Gone {
    #[serde(default, rename = "a")]
    attributes: Vec<String>,
}

impl Event {
    /// The entities that were added, changed or removed.
    pub fn entities(&self) -> impl Iterator<Item = &String> {
        self.added.keys().chain(self.changed.keys()).chain(&self.removed)
    }

    /// Brings `states` up to date.
    pub fn apply(self, states: &mut States) {
        if !self.added.is_empty() {
            let blank = State::default();
            let whole = |(entity_id, fields): (String, Fields)| {
                let mut state = State { entity_id, ..blank.clone() };
                fields.put_into(&mut state);
                state
            };
            states.add(self.added.into_iter().map(whole).collect());
        }
        for (entity, Diff { mut new, gone }) in self.changed {
            let Some(state) = states.get_mut(&entity) else { continue };
            if new.attributes.is_some() || !gone.attributes.is_empty() {
                let mut all = (*state.attributes).clone();
                all.extend(new.attributes.iter().flat_map(|new| (**new).clone()));
                all.retain(|name, _| !gone.attributes.contains(name));
                new.attributes = Some(all.into());
            }
            new.put_into(state);
        }
        for entity in self.removed {
            states.set(&entity, None);
        }
    }
}

impl Fields {
    fn put_into(self, state: &mut State) {
        if let Some(value) = self.state {
            state.state = value;
        }
        if let Some(attributes) = self.attributes {
            state.attributes = attributes;
        }
        let changed = self.last_changed.map(from_seconds);
        state.last_changed = changed.unwrap_or(state.last_changed);
        state.last_updated = self.last_updated.map(from_seconds).or(changed).unwrap_or(state.last_updated);
        state.hide_password();
    }
}
