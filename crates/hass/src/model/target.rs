//! The target fields of a service call, in every spelling that the server takes.

use serde_json::{Map, Value};

/// The fields that stand for whatever is in them.
pub(crate) const WIDE: [&str; 4] = ["area_id", "floor_id", "label_id", "device_id"];

/// Whether a field belongs to the target of a call.
pub(crate) fn is_target_field(name: &str) -> bool {
    name == "entity_id" || name == "exclude" || WIDE.contains(&name)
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
pub(crate) struct Spec {
    /// `entity_id: all`.
    pub all: bool,
    /// The other items of `entity_id`, as they were written.
    pub entities: Vec<String>,
    /// The wide fields, as `extract_from_target` takes them.
    pub wide: Map<String, Value>,
}

impl Spec {
    /// Adds the target fields among `fields`. What the server would let override, adds here.
    pub fn add(&mut self, fields: &Map<String, Value>) {
        for item in fields.get("entity_id").map(items).unwrap_or_default() {
            if item.eq_ignore_ascii_case("all") {
                self.all = true;
            } else {
                self.entities.push(item);
            }
        }
        for name in WIDE {
            let ids: Vec<_> = self.wide.get(name).into_iter().chain(fields.get(name)).flat_map(items).collect();
            if !ids.is_empty() {
                self.wide.insert(name.to_owned(), ids.into());
            }
        }
    }

    pub fn of(fields: &Map<String, Value>) -> Self {
        let mut spec = Self::default();
        spec.add(fields);
        spec
    }

    pub fn is_empty(&self) -> bool {
        !self.all && self.entities.is_empty() && self.wide.is_empty()
    }

    /// What the wide fields cover; `None` if there are none.
    pub fn expand<'a>(&self, facts: &'a crate::Facts) -> Option<&'a crate::registry::Expansion> {
        if self.wide.is_empty() { None } else { facts.expand(&self.wide.clone().into()) }
    }
}
