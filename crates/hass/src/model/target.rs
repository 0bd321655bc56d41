//! What a service call is aimed at: its entities, and its target fields in every spelling that the server takes.

use serde_json::{Map, Value};

use crate::id;

/// What a bare place means. Never its plugs: one of them is the fridge.
pub(crate) const PLACE_DOMAINS: [&str; 3] = ["light", "fan", "media_player"];

/// An entity that a request is aimed at.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// Its id.
    pub id: String,
    /// How it came to be meant.
    pub origin: Origin,
    /// The text that was typed, if it took a spelling or sound correction to get here.
    pub guessed_from: Option<String>,
}

/// How an entity came to be meant, which decides what happens if it cannot take part.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// By its own id or name: it fails the request.
    Named,
    /// As one of a plural, an area or a group: it is skipped.
    Included,
    /// By a bare place: it is skipped, and left out if it is critical or blocked.
    Place,
}

impl Target {
    /// A target that needed no guessing.
    pub fn new(id: &str, origin: Origin) -> Self {
        Self { id: id.to_owned(), origin, guessed_from: None }
    }

    /// Whether it is meant at all: of what is in a bare place, only lights, fans and players are.
    pub fn is_meant(&self) -> bool {
        self.origin != Origin::Place || PLACE_DOMAINS.contains(&id::domain(&self.id))
    }

    /// A member of this target, which is a group.
    pub(crate) fn member(&self, id: &str) -> Self {
        Self { id: id.to_owned(), origin: self.origin.max(Origin::Included), ..self.clone() }
    }
}

/// The target fields that name an area, a floor, a label or a device in place of its entities.
pub(crate) const INDIRECT_FIELDS: [&str; 4] = ["area_id", "floor_id", "label_id", "device_id"];

/// Whether a field belongs to the target of a call.
pub(crate) fn is_target_field(name: &str) -> bool {
    name == "entity_id" || name == "exclude" || INDIRECT_FIELDS.contains(&name)
}

/// The items of a field: one text, texts with commas, or a list of either. `none` is no item.
pub(crate) fn items(value: &Value) -> Vec<String> {
    match value {
        Value::Array(values) => values.iter().flat_map(items).collect(),
        Value::String(text) => {
            let pieces = text.split(',').map(str::trim);
            pieces.filter(|piece| !piece.is_empty() && !piece.eq_ignore_ascii_case("none")).map(Into::into).collect()
        }
        Value::Null => Vec::new(),
        other => vec![other.to_string()],
    }
}

/// The target of a call, taken apart.
#[derive(Debug, Default)]
pub(crate) struct TargetFields {
    /// `entity_id: all`.
    pub all: bool,
    /// The other items of `entity_id`, as they were written.
    pub entities: Vec<String>,
    /// The areas, floors, labels and devices, as `extract_from_target` takes them.
    pub indirect: Map<String, Value>,
}

impl TargetFields {
    /// Adds the target fields among `fields`. What the server would let override, adds here.
    pub fn add(&mut self, fields: &Map<String, Value>) {
        for item in fields.get("entity_id").map(items).unwrap_or_default() {
            if item.eq_ignore_ascii_case("all") {
                self.all = true;
            } else {
                self.entities.push(item);
            }
        }
        for name in INDIRECT_FIELDS {
            let ids: Vec<_> = self.indirect.get(name).into_iter().chain(fields.get(name)).flat_map(items).collect();
            if !ids.is_empty() {
                self.indirect.insert(name.to_owned(), ids.into());
            }
        }
    }

    pub fn of(fields: &Map<String, Value>) -> Self {
        let mut spec = Self::default();
        spec.add(fields);
        spec
    }

    pub fn is_empty(&self) -> bool {
        !self.all && self.entities.is_empty() && self.indirect.is_empty()
    }
}
