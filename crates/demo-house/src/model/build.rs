//! Builds the initial state from the description of a house.

use std::sync::LazyLock;

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::{Change, Entity, HomeState, User, ids};
use crate::house::{EntitySpec, House, embedded};
use crate::json::{Fields, Map, object};
use crate::services::{calendar, todo};

static DEFAULTS: LazyLock<Value> = LazyLock::new(|| embedded(include_str!("../../house/defaults.json")));

impl HomeState {
    /// Every change after the first states goes to `automations`.
    pub fn new(house: House, users: Vec<User>, automations: UnboundedSender<Change>) -> Self {
        let mut home = Self {
            areas: house.areas,
            tracks: house.tracks.into(),
            device_delay: house.device_delay,
            ..Self::default()
        };
        for user in &users {
            let row = named(format!("person.{}", ids::slug(user.name)), Some(user.name));
            home.add(Entity::new(row, "unknown", object(json!({"user_id": user.id}))));
        }
        for row in house.entities {
            home.add_row(row);
        }
        for config in house.scenes {
            home.save_scene(config);
        }
        for mut config in house.scripts {
            let (key, renamed) = (config.shift_remove("id"), config.shift_remove("renamed_to"));
            let key = ids::slug(key.as_ref().and_then(Value::as_str).unwrap_or_default());
            let id = renamed.as_ref().and_then(Value::as_str);
            let id = id.map_or_else(|| format!("script.{key}"), str::to_owned);
            let script = runnable(named(id, config.text("alias")), home.fill_in_ids(config));
            home.add(Entity { unique_id: key, ..script });
        }
        for config in house.automations {
            let id = format!("automation.{}", ids::slug(config.text("alias").unwrap_or_default()));
            home.add(runnable(named(id, config.text("alias")), home.fill_in_ids(config)));
        }
        Self { users, automations: Some(automations), ..home }
    }

    /// Adds or replaces the scene with this config's `id`. A known scene keeps its entity id.
    pub fn save_scene(&mut self, config: Map) {
        let key = config.text("id").unwrap_or_default();
        let known = self.saved_scene(key).map(|scene| scene.row.clone());
        let name = config.text("name");
        let row = known.unwrap_or_else(|| named(self.unused_id("scene", name.unwrap_or(key)), name));
        let (row, unique_id) = (EntitySpec { name: name.map(str::to_owned), ..row }, key.to_owned());
        self.add(Entity { unique_id, ..scene(row, config) });
    }

    /// Adds a scene that lasts until scenes are reloaded.
    pub fn create_scene(&mut self, key: &str, entities: Map) {
        let row = EntitySpec { unregistered: true, ..named(format!("scene.{}", ids::slug(key)), Some(key)) };
        self.add(scene(row, object(json!({"entities": entities}))));
    }

    pub fn saved_scene(&self, key: &str) -> Option<&Entity> {
        self.in_domain("scene").find(|scene| scene.config.text("id") == Some(key))
    }

    /// The automation or script with this id in its file.
    pub fn runner<'a>(&'a self, domain: &'a str, key: &str) -> Option<&'a Entity> {
        self.in_domain(domain).find(|runner| runner.config.text("id").unwrap_or(&runner.unique_id) == key)
    }

    /// Adds or replaces an automation or script. As in a reload, its entity is gone for a moment.
    pub fn save_runner(&mut self, domain: &str, key: &str, config: Map) {
        let known = self.runner(domain, key).map(|runner| runner.id().to_owned());
        let name = config.text("alias").filter(|_| domain == "automation").unwrap_or(key);
        let id = known.unwrap_or_else(|| self.unused_id(domain, name));
        self.remove(&id);
        self.add(Entity { unique_id: key.to_owned(), ..runnable(named(id, config.text("alias")), config) });
    }

    fn unused_id(&self, domain: &str, name: &str) -> String {
        let plain = format!("{domain}.{}", ids::slug(name));
        let numbered = (2..=usize::MAX).map(|number| format!("{plain}_{number}"));
        let mut candidates = std::iter::once(plain.clone()).chain(numbered);
        candidates.find(|id| !self.entities.contains_key(id)).unwrap_or_default()
    }

    fn add_row(&mut self, row: EntitySpec) {
        if let Some(wrapped) = row.wraps.as_ref().and_then(|id| self.entities.get_mut(id)) {
            wrapped.hidden = true;
        }
        let (id, events, items) = (row.entity_id.clone(), row.events.clone(), row.items.clone());
        self.add(match ids::domain(&id) {
            "scene" => scene(row, object(json!({"id": id, "entities": {}}))),
            "script" => runnable(row, object(json!({"sequence": []}))),
            "automation" => runnable(row, object(json!({"triggers": [], "actions": []}))),
            _ => device(row),
        });
        calendar::seed(self, &id, &events);
        todo::seed(self, &id, &items);
    }

    /// Replaces `@entry:ID` and `@device:ID` with the ids that the registries use.
    fn fill_in_ids(&self, config: Map) -> Map {
        config.into_iter().map(|(key, value)| (key, self.fill_in(value))).collect()
    }

    fn fill_in(&self, value: Value) -> Value {
        let entity = |id| self.entities.get(id);
        match value {
            Value::Object(map) => self.fill_in_ids(map).into(),
            Value::Array(items) => items.into_iter().map(|item| self.fill_in(item)).collect(),
            _ => match value.as_str().and_then(|text| text.split_once(':')) {
                Some(("@entry", id)) => json!(entity(id).map(Entity::registry_id)),
                Some(("@device", id)) => json!(entity(id).and_then(Entity::device_id)),
                _ => value.clone(),
            },
        }
    }
}

fn named(entity_id: String, name: Option<&str>) -> EntitySpec {
    EntitySpec { entity_id, name: name.map(str::to_owned), ..EntitySpec::default() }
}

fn device(row: EntitySpec) -> Entity {
    let domain = ids::domain(&row.entity_id);
    let class = format!("{domain}.{}", row.device_class.as_deref().unwrap_or_default());
    let usual = DEFAULTS.get(class).unwrap_or(&DEFAULTS[domain]);
    let state = row.state.as_deref().or(usual.text("state")).unwrap_or("unknown").to_owned();
    let mut memory = row.attributes.clone().unwrap_or_else(|| object(usual["attributes"].clone()));
    if domain == "camera" {
        // Real states carry this secret too, and clients must not show it.
        let token = ids::fresh();
        let picture = format!("/api/camera_proxy/{}?token={token}", row.entity_id);
        memory.extend(object(json!({"access_token": token, "entity_picture": picture})));
    }
    Entity::new(row, &state, memory)
}

fn scene(row: EntitySpec, config: Map) -> Entity {
    let members = config.field("entities").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    let mut memory = object(json!({"entity_id": members.collect::<Vec<_>>()}));
    memory.extend(config.pick(&["id"]));
    Entity { config, ..Entity::new(row, "unknown", memory) }
}

/// A script or an automation.
fn runnable(row: EntitySpec, config: Map) -> Entity {
    let mut memory = object(json!({"last_triggered": null, "mode": "single", "current": 0}));
    memory.extend(config.pick(&["id", "mode"]));
    let enabled = ids::domain(&row.entity_id) == "automation" && config.flag("initial_state") != Some(false);
    Entity { config, ..Entity::new(row, if enabled { "on" } else { "off" }, memory) }
}
