//! One entity: what the registry knows of it, and what its device remembers.

use std::sync::Arc;

use serde_json::Value;

use super::{State, ids};
use crate::house::EntitySpec;
use crate::json::{Fields, Map};

const EXPOSED_DOMAINS: &str = "climate cover fan humidifier light media_player scene switch todo vacuum water_heater";
const EXPOSED_SENSOR_CLASSES: &str = "door garage_door humidity motion opening temperature window";

pub struct Entity {
    pub row: EntitySpec,
    pub unique_id: String,
    pub hidden: bool,
    pub state: String,
    /// Its attributes, with those that it does not show at the moment, such as brightness when off.
    pub memory: Map,
    /// What clients see.
    pub published: Option<Arc<State>>,
    /// The definition of a scene, script or automation.
    pub config: Map,
    /// Counts commands, so that a move that was overtaken by another never completes.
    pub commands: u64,
}

impl Entity {
    pub fn new(row: EntitySpec, state: &str, memory: Map) -> Self {
        Self {
            unique_id: ids::object_id(&row.entity_id).to_owned(),
            row,
            hidden: false,
            state: state.to_owned(),
            memory,
            published: None,
            config: Map::new(),
            commands: 0,
        }
    }

    pub fn id(&self) -> &str {
        &self.row.entity_id
    }

    pub fn domain(&self) -> &str {
        ids::domain(self.id())
    }

    pub fn name(&self) -> String {
        self.row.name.clone().unwrap_or_else(|| ids::object_id(self.id()).replace('_', " "))
    }

    /// The integration that provides it.
    pub fn platform(&self) -> &str {
        match (&self.row.platform, self.domain()) {
            (Some(platform), _) => platform,
            (None, "scene") => "homeassistant",
            (None, own @ ("automation" | "counter" | "group" | "person" | "script")) => own,
            (None, helper) if helper.starts_with("input_") => helper,
            (None, _) => "test_house",
        }
    }

    pub fn registry_id(&self) -> String {
        ids::of(self.id())
    }

    pub fn device_id(&self) -> Option<String> {
        self.row.device.as_deref().map(ids::of)
    }

    /// The members of a group, or the entities of a scene.
    pub fn members(&self) -> Vec<&str> {
        self.memory.texts("entity_id")
    }

    pub fn is_available(&self) -> bool {
        self.state != "unavailable"
    }

    pub fn is_on(&self) -> bool {
        !matches!(&*self.state, "off" | "closed" | "closing" | "locked" | "unavailable" | "unknown")
    }

    /// Whether it has every one of these feature bits.
    pub fn supports(&self, features: u64) -> bool {
        let own = self.memory.field("supported_features").and_then(Value::as_u64);
        own.unwrap_or(0) & features == features
    }

    /// Whether Assist may see it, by the server's defaults.
    pub fn is_exposed(&self) -> bool {
        let listed = |list: &str, word: &str| list.split(' ').any(|item| item == word);
        let class = self.row.device_class.as_deref().unwrap_or_default();
        let by_kind = listed(EXPOSED_DOMAINS, self.domain())
            || self.domain().ends_with("sensor") && listed(EXPOSED_SENSOR_CLASSES, class);
        // A wrapper inherits the setting of the switch that it hides.
        (by_kind || self.row.wraps.is_some()) && !self.hidden && self.row.entity_category.is_none()
    }
}

/// A change to an entity's state, to some of its attributes, or to both.
#[derive(Default)]
pub struct Patch {
    pub state: Option<String>,
    pub attributes: Map,
}

impl Patch {
    pub fn state(state: impl Into<String>) -> Self {
        Self { state: Some(state.into()), attributes: Map::new() }
    }

    pub fn attributes(attributes: Map) -> Self {
        Self { state: None, attributes }
    }

    pub fn attribute(key: &str, value: impl Into<Value>) -> Self {
        Self::default().with(key, value)
    }

    /// The state of a button, scene or notifier: the time of its last use.
    pub fn used_now() -> Self {
        Self::state(super::rfc3339(crate::clock::now()))
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.attributes.insert(key.to_owned(), value.into());
        self
    }

    pub fn with_all(mut self, attributes: Map) -> Self {
        self.attributes.extend(attributes);
        self
    }
}
