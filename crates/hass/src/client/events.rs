//! The events of `subscribe_entities`: whole states at first, then what changes, all under short keys.

use serde::Deserialize;
use serde_json::Result;

use super::Reader;
use crate::model::state::from_seconds;
use crate::model::states::States;
use crate::{Attributes, State};

/// One event.
#[derive(Default)]
pub(crate) struct StateEvent {
    added: Vec<State>,
    changed: Vec<Change>,
    removed: Vec<String>,
}

#[derive(Default)]
struct Change {
    entity: String,
    new: Parts,
    gone: Gone,
}

#[derive(Default)]
struct Parts {
    state: Option<String>,
    attributes: Option<Attributes>,
    last_changed: Option<f64>,
    last_updated: Option<f64>,
}

#[derive(Default, Deserialize)]
struct Gone {
    #[serde(default, rename = "a")]
    attributes: Vec<String>,
}

impl StateEvent {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (mut event, blank) = (Self::default(), State::default());
        reader.object(|key, reader| match key {
            "a" => reader.object(|entity, reader| {
                let mut state = State { entity_id: entity.to_owned(), ..blank.clone() };
                Parts::read(reader)?.put_into(&mut state);
                event.added.push(state);
                Ok(())
            }),
            "c" => reader.object(|entity, reader| Change::read(entity, reader).map(|one| event.changed.push(one))),
            "r" => reader.value().map(|removed| event.removed = removed),
            _ => reader.skip(),
        })?;
        Ok(event)
    }

    /// Brings `states` up to date, and returns the ids of those that were added, changed or removed.
    pub fn apply(self, states: &mut States) -> Vec<String> {
        // An entity is added on its own; many are the first answer of a subscription, and no news.
        let added = self.added.iter().map(|state| &state.entity_id).filter(|_| self.added.len() == 1);
        let news = added.chain(self.changed.iter().map(|one| &one.entity)).chain(&self.removed).cloned().collect();
        if !self.added.is_empty() {
            states.add(self.added);
        }
        for Change { entity, mut new, gone } in self.changed {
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

impl Change {
    fn read(entity: &str, reader: &mut Reader<'_>) -> Result<Self> {
        let mut change = Self { entity: entity.to_owned(), ..Self::default() };
        reader.object(|key, reader| match key {
            "+" => Parts::read(reader).map(|new| change.new = new),
            "-" => reader.value().map(|gone| change.gone = gone),
            _ => reader.skip(),
        })?;
        Ok(change)
    }
}

impl Parts {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mut parts = Self::default();
        reader.object(|key, reader| match key {
            "s" => reader.value().map(|state| parts.state = state),
            "a" => Attributes::read(reader).map(|attributes| parts.attributes = Some(attributes)),
            "lc" => reader.value().map(|time| parts.last_changed = time),
            "lu" => reader.value().map(|time| parts.last_updated = time),
            _ => reader.skip(),
        })?;
        Ok(parts)
    }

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
