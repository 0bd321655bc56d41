//! `search/related` for devices, entities, groups, scenes, scripts and automations.
//!
//! The real server's blind spots are kept on purpose: it misses `script.NAME` calls and templates,
//! does not expand areas, mixes triggers with actions, and fails on `all` and on registry ids.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::registry::config_entry_id;
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map};
use crate::model::{Entity, HomeState, Target, ids};

/// Domains whose entities are also listed under a key of their own.
const OWN_KEYS: [&str; 5] = ["automation", "group", "person", "scene", "script"];

type Found = BTreeMap<String, BTreeSet<String>>;

pub fn search(home: &HomeState, item_type: &str, item_id: &str) -> Result<Value> {
    if !matches!(item_type, "entity" | "device") && !OWN_KEYS.contains(&item_type) {
        return Err(ApiError::Format(format!("the demo house cannot search by {item_type}")));
    }
    let mut search = Search { home, found: Found::new() };
    for entity in home.registered().filter(|entity| entity.device_id().as_deref() == Some(item_id)) {
        search.add_entity(entity.id(), false)?;
    }
    if let Some(item) = home.entities.get(item_id) {
        search.add_surroundings(item);
        item.row.labels.iter().for_each(|label| search.add("label", ids::slug(label)));
        if !matches!(item_type, "automation" | "script") {
            search.add_users(item, item_type == "entity");
        }
        if item_type == item.domain() {
            search.add_contents(item)?;
        }
    }
    search.found.entry(item_type.to_owned()).or_default().remove(item_id);
    search.found.retain(|_, items| !items.is_empty());
    Ok(json!(search.found))
}

struct Search<'a> {
    home: &'a HomeState,
    found: Found,
}

impl Search<'_> {
    fn add(&mut self, kind: &str, id: impl Into<String>) {
        self.found.entry(kind.to_owned()).or_default().insert(id.into());
    }

    fn add_area(&mut self, area_id: &str) {
        self.add("area", area_id);
        let area = self.home.areas.iter().find(|area| area.area_id == area_id);
        area.iter().flat_map(|area| &area.floor).for_each(|floor| self.add("floor", ids::slug(floor)));
    }

    fn add_surroundings(&mut self, entity: &Entity) {
        entity.row.area_id.iter().for_each(|area| self.add_area(area));
        entity.device_id().into_iter().for_each(|device| self.add("device", device));
        if let Some(entry) = config_entry_id(entity) {
            self.add("config_entry", entry);
            self.add("integration", entity.platform());
        }
    }

    /// The automations, scripts, scenes and perhaps groups that mention `item`.
    fn add_users(&mut self, item: &Entity, with_groups: bool) {
        for user in self.home.entities.values() {
            let is_group = user.platform() == "group";
            let mentioned = mentions(self.home, user).remove("entity").unwrap_or_default();
            if mentioned.contains(item.id()) && (with_groups || !is_group) {
                self.add(if is_group { "group" } else { user.domain() }, user.id());
            }
        }
    }

    fn add_contents(&mut self, item: &Entity) -> Result {
        for (kind, mentioned) in mentions(self.home, item) {
            for id in mentioned {
                match kind.as_str() {
                    "entity" => self.add_entity(&id, item.members().is_empty())?,
                    "area" => self.add_area(&id),
                    _ => self.add(&kind, id),
                }
            }
        }
        Ok(())
    }

    /// Only scripts and automations are followed into the groups, scenes and scripts they name.
    fn add_entity(&mut self, id: &str, follow: bool) -> Result {
        if !ids::is_entity_id(id) {
            return Err(ApiError::Other("unknown_error", "Unknown error".into()));
        }
        let is_new = self.found.entry("entity".into()).or_default().insert(id.to_owned());
        let Some(entity) = self.home.entities.get(id).filter(|_| is_new) else { return Ok(()) };
        self.add_surroundings(entity);
        if follow && OWN_KEYS.contains(&entity.domain()) {
            self.add(entity.domain(), id);
            if entity.domain() != "automation" {
                self.add_contents(entity)?;
            }
        }
        Ok(())
    }
}

/// The ids that stand literally in an entity's members or definition, by kind.
fn mentions(home: &HomeState, entity: &Entity) -> Found {
    let mut found = Found::new();
    found.insert("entity".into(), entity.members().into_iter().map(str::to_owned).collect());
    collect(home, &entity.config, &mut found);
    found
}

fn collect(home: &HomeState, node: &Map, found: &mut Found) {
    for key in Target::KEYS {
        for id in node.texts(key).into_iter().filter(|id| !id.contains("{{")) {
            // A device action's registry id is resolved when it is loaded; a target's is not.
            let is_device_action = node.contains_key("type");
            let resolved = home.registered().find(|e| is_device_action && e.registry_id() == id);
            let kind = key.trim_end_matches("_id").to_owned();
            found.entry(kind).or_default().insert(resolved.map_or(id, Entity::id).to_owned());
        }
    }
    for child in node.keys().flat_map(|key| node.list(key)).filter_map(Value::as_object) {
        collect(home, child, found);
    }
}
