//! What the server's registries and look-ups return.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

/// An entity's entry in the registry. Some entities have a state and no entry.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The entity's id.
    pub entity_id: String,
    /// The registry's own id, by which scripts may refer to the entity.
    pub id: String,
    /// The integration that provides it.
    pub platform: String,
    /// The integration's own id for it; for a script, the name of its service.
    pub unique_id: serde_json::Value,
    /// Its area, where that is not its device's.
    pub area_id: Option<String>,
    /// Its device.
    pub device_id: Option<String>,
    /// The config entry that it belongs to.
    pub config_entry_id: Option<String>,
    /// The integration's own word for what it is, such as `open_door`.
    pub translation_key: Option<String>,
    /// The class that the integration gave it, which the owner may have overridden.
    pub original_device_class: Option<String>,
    /// The name that the owner gave it.
    pub name: Option<String>,
    /// Whether Home Assistant puts its device's name in front of its own.
    pub has_entity_name: bool,
    /// The name that the integration gave it.
    pub original_name: Option<String>,
    /// `config` or `diagnostic`, for an entity that is not a device's main function.
    pub entity_category: Option<String>,
    /// Who has hidden it.
    pub hidden_by: Option<String>,
    /// Who has disabled it.
    pub disabled_by: Option<String>,
    /// The ids of its labels.
    pub labels: Vec<String>,
    /// When it was first registered, in seconds since 1970.
    pub created_at: Option<f64>,
    /// Its other names; a `null` stands for its own.
    pub aliases: Vec<Option<String>>,
    pub(crate) options: Options,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub conversation: Option<Exposure>,
    pub switch_as_x: Option<Wrapped>,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Exposure {
    pub should_expose: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Wrapped {
    pub entity_id: String,
}

impl Entry {
    /// The switch behind this entity, if it is only a switch shown as a light, cover or lock.
    pub fn wraps(&self) -> Option<&str> {
        self.options.switch_as_x.as_ref().map(|wrapped| wrapped.entity_id.as_str())
    }
}

/// A room or another part of the home.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Area {
    /// Its id.
    pub area_id: String,
    /// Its name.
    pub name: String,
    /// Its other names.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Its floor.
    pub floor_id: Option<String>,
    /// Its other fields, which only an edit needs.
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

/// A floor of the home.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Floor {
    /// Its id.
    pub floor_id: String,
    /// Its name.
    pub name: String,
    /// Its other names.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Its other fields, which only an edit needs.
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

/// A device.
#[derive(Debug, Serialize, Deserialize)]
pub struct Device {
    /// Its id.
    pub id: String,
    pub(crate) area_id: Option<String>,
    pub(crate) parent_device_id: Option<String>,
    pub(crate) model: Option<String>,
    /// The name that its integration gave it.
    pub(crate) name: Option<String>,
    name_by_user: Option<String>,
    #[serde(default)]
    labels: Vec<String>,
    disabled_by: Option<String>,
}

impl Device {
    /// What people call it.
    pub fn name(&self) -> Option<&str> {
        self.name_by_user.as_deref().or(self.name.as_deref())
    }
}

/// The integration behind each entity.
pub(crate) type Sources = HashMap<String, Source>;

#[derive(Debug, Deserialize)]
pub(crate) struct Source {
    pub domain: String,
}

/// Whose token this is.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct User {
    /// The user's id.
    #[serde(default)]
    pub id: String,
    /// The user's name.
    pub name: Option<String>,
    /// Whether the user may read scripts and change the configuration.
    #[serde(default)]
    pub is_admin: bool,
}

/// The server's own settings.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct About {
    /// The version of Home Assistant.
    pub version: String,
    /// The name of the home.
    pub location_name: String,
    /// The home's time zone.
    pub time_zone: String,
    /// The home's language, such as `de` or `en-GB`.
    #[serde(default)]
    pub language: String,
    /// Such as `EUR`.
    #[serde(default)]
    pub currency: String,
    /// Where the home is.
    #[serde(default)]
    pub latitude: f64,
    /// Where the home is.
    #[serde(default)]
    pub longitude: f64,
    /// Metres above the sea.
    #[serde(default)]
    pub elevation: f64,
    /// `RUNNING`, or where it is in starting or stopping.
    #[serde(default)]
    state: Option<String>,
}

impl About {
    /// Whether the server is starting or stopping, when some entities are missing or unavailable.
    pub fn is_restarting(&self) -> bool {
        self.state.as_deref().is_some_and(|state| state != "RUNNING")
    }
}

/// What `search/related` finds.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Related {
    pub entity: BTreeSet<String>,
    pub device: BTreeSet<String>,
    pub area: BTreeSet<String>,
    pub floor: BTreeSet<String>,
    pub label: BTreeSet<String>,
    pub automation: BTreeSet<String>,
}

/// What `extract_from_target` makes of areas, floors, labels and devices.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Expansion {
    pub referenced_entities: BTreeSet<String>,
    pub missing_areas: Vec<String>,
    pub missing_floors: Vec<String>,
    pub missing_labels: Vec<String>,
    pub missing_devices: Vec<String>,
}
