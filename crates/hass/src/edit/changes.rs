//! What an edit changes, as documents before and after.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::keys::with_current_keys;

/// The helpers that are made and changed with WebSocket commands of their own.
#[rustfmt::skip]
pub const HELPER_DOMAINS: [&str; 9] = [
    "input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text", "counter", "timer",
    "schedule",
];

/// A registry whose entries group entities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// The areas.
    Area,
    /// The floors.
    Floor,
    /// The labels.
    Label,
}

impl Place {
    /// Such as `area`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Area => "area",
            Self::Floor => "floor",
            Self::Label => "label",
        }
    }
}

/// A document that the server stores, by its id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    /// An entry of `automations.yaml`.
    Automation(String),
    /// An entry of `scripts.yaml`.
    Script(String),
    /// An entry of `scenes.yaml`.
    Scene(String),
    /// A dashboard, by its URL path. `None` is the default one.
    Dashboard(Option<String>),
    /// The settings of the energy dashboard.
    Energy,
    /// A helper of one of the [`HELPER_DOMAINS`], by its domain and its id there.
    Helper(String, String),
    /// The options of a helper that is a config entry, such as a group.
    HelperOptions(String),
    /// An entity's registry entry.
    Entity(String),
    /// A device's registry entry.
    Device(String),
    /// An area, a floor or a label.
    Place(Place, String),
}

impl Item {
    /// The domain and the id, if it is an entry of a YAML file.
    pub fn in_file(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::Automation(id) => Some(("automation", id)),
            Self::Script(id) => Some(("script", id)),
            Self::Scene(id) => Some(("scene", id)),
            _ => None,
        }
    }

    /// Whether the server's version of this item, `current`, is `wanted`. An edit of a registry lists only some fields.
    pub fn is_as(&self, current: Option<&Value>, wanted: Option<&Value>) -> bool {
        let (Some(current), Some(wanted)) = (current, wanted) else { return current.is_none() && wanted.is_none() };
        match self {
            Self::Automation(_) | Self::Script(_) => with_current_keys(current) == with_current_keys(wanted),
            Self::Scene(_) | Self::Dashboard(_) => current == wanted,
            _ => wanted.as_object().into_iter().flatten().all(|(key, value)| is_same_field(key, &current[key], value)),
        }
    }
}

/// The server keeps labels and aliases as sets, and may turn `5` into `5.0`.
fn is_same_field(key: &str, a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) if matches!(key, "labels" | "aliases") => {
            a.iter().all(|item| b.contains(item)) && b.iter().all(|item| a.contains(item))
        }
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        _ => a == b,
    }
}

/// One document, before and after. `None` means that there is no such document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The document.
    pub item: Item,
    /// Its entity's id if it has one, or else a few words such as `area kitchen`.
    pub subject: String,
    /// As it was when the edit was planned. The edit is not made if it has changed since.
    pub before: Option<Value>,
    /// As it is to be.
    pub after: Option<Value>,
}

impl Edit {
    /// The new value of a field, if the edit changes it.
    pub fn new_value(&self, field: &str) -> Option<&Value> {
        let new = self.after.as_ref()?.get(field)?;
        let old = self.before.as_ref().map_or(&Value::Null, |before| &before[field]);
        (!is_same_field(field, old, new)).then_some(new)
    }
}

/// A new id for an entity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    /// The registry's own id of the entity, which stays.
    pub registry_id: String,
    /// The old entity id.
    pub from: String,
    /// The new entity id.
    pub to: String,
    /// Our settings files that name the entity.
    pub settings: Vec<PathBuf>,
    /// Our files of routines and jobs that name the entity.
    pub stores: Vec<PathBuf>,
}

/// Edits that are made together or not at all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// What they come to, in our own words and ids, for the log and for whoever approves them.
    pub summary: String,
    /// A new entity id, which is given before the edits are made.
    pub rename: Option<Rename>,
    /// The edits, in order.
    pub edits: Vec<Edit>,
    /// What still uses the thing that is deleted.
    pub breaks: Vec<String>,
    /// Whether they put back what was there before, which may have been broken.
    pub is_undo: bool,
}

impl Changes {
    /// The changes that take these back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let swapped = |edit: &Edit| Edit { before: edit.after.clone(), after: edit.before.clone(), ..edit.clone() };
        let back = |rename: &Rename| Rename { from: rename.to.clone(), to: rename.from.clone(), ..rename.clone() };
        Self {
            summary: format!("undo: {}", self.summary),
            rename: self.rename.as_ref().map(back),
            edits: self.edits.iter().rev().map(swapped).collect(),
            breaks: Vec::new(),
            is_undo: true,
        }
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.rename.is_none() && self.edits.is_empty()
    }

    /// Whether it takes several writes, so that a crash could leave it half done.
    pub(crate) fn has_several_steps(&self) -> bool {
        self.rename.is_some() || self.edits.len() > 1
    }
}

/// A short hash of a value. Secrets are left out, as a short code could be found from the hash by trying.
pub fn digest(value: Value) -> String {
    let mut fields = Map::from_iter([(String::new(), value)]);
    crate::model::secrets::redact(&mut fields, &mut Vec::new());
    let mut value = Value::Object(fields);
    value.sort_all_objects();
    kit::secret::sha256(value.to_string().as_bytes())[..20].to_owned()
}
