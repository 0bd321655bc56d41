//! The events of `subscribe_entities`: whole states at first, then what changes, all under short keys.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::state::from_seconds;
use crate::states::States;
use crate::{Attributes, State};

/// One event.
#[derive(Deserialize)]
pub(crate) struct StateEvent {
    #[serde(default, rename = "a", deserialize_with = "whole_states")]
    added: Vec<State>,
    #[serde(default, rename = "c")]
    changed: BTreeMap<String, Change>,
    #[serde(default, rename = "r")]
    removed: Vec<String>,
}

#[derive(Deserialize)]
struct Change {
    #[serde(default, rename = "+")]
    new: Parts,
    #[serde(default, rename = "-")]
    gone: Gone,
}

#[derive(Default, Deserialize)]
struct Parts {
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

impl StateEvent {
    /// Brings `states` up to date, and returns the ids of those that were added, changed or removed.
    pub fn apply(self, states: &mut States) -> Vec<String> {
        // An entity is added on its own; many are the first answer of a subscription, and no news.
        let added = self.added.iter().map(|state| &state.entity_id).filter(|_| self.added.len() == 1);
        let news = added.chain(self.changed.keys()).chain(&self.removed).cloned().collect();
        if !self.added.is_empty() {
            states.add(self.added);
        }
        for (entity, Change { mut new, gone }) in self.changed {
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
            states.remove(&entity);
        }
        news
    }
}

impl Parts {
    fn put_into(self, state: &mut State) {
        if let Some(value) = self.state {
            state.state = value;
        }
        if let Some(attributes) = self.attributes {
            state.attributes = attributes;
        }
        state.last_changed = self.last_changed.map_or(state.last_changed, from_seconds);
        state.last_updated = self.last_updated.or(self.last_changed).map_or(state.last_updated, from_seconds);
        state.hide_password();
    }
}

fn whole_states<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<State>, D::Error> {
    struct ById;

    impl<'de> Visitor<'de> for ById {
        type Value = Vec<State>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("states by entity id")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let (mut states, blank) = (Vec::new(), State::default());
            while let Some((entity_id, parts)) = map.next_entry::<String, Parts>()? {
                let mut state = State { entity_id, ..blank.clone() };
                parts.put_into(&mut state);
                states.push(state);
            }
            Ok(states)
        }
    }

    deserializer.deserialize_map(ById)
}
