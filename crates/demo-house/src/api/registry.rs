//! The area, floor, label, device and entity registries, as clients read them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::house::Area;
use crate::json::object;
use crate::model::{Entity, HomeState, ids};

pub fn areas(home: &HomeState) -> Value {
    let describe = |area: &Area| {
        json!({
            "area_id": area.area_id,
            "name": area.name,
            "aliases": area.aliases,
            "floor_id": area.floor.as_deref().map(ids::slug),
            "labels": label_ids(&area.labels),
            "icon": null,
        })
    };
    home.areas.iter().map(describe).collect()
}

pub fn floors(home: &HomeState) -> Value {
    let describe =
        |(level, name)| json!({"floor_id": ids::slug(name), "name": name, "level": level, "aliases": [], "icon": null});
    home.floors().into_iter().enumerate().map(describe).collect()
}

pub fn labels(home: &HomeState) -> Value {
    let describe = |name| json!({"label_id": ids::slug(name), "name": name, "color": null, "icon": null});
    home.labels().into_iter().map(describe).collect()
}

pub fn devices(home: &HomeState) -> Value {
    let by_id: BTreeMap<_, _> = home.registered().filter_map(|e| Some((e.device_id()?, e))).collect();
    let describe = |(id, entity): (String, &Entity)| {
        json!({
            "id": id,
            "name": entity.row.device,
            "name_by_user": null,
            "area_id": entity.row.area_id,
            "labels": [],
            "disabled_by": null,
            "config_entry_id": config_entry_id(entity),
            "parent_device_id": null,
            "via_device_id": null,
        })
    };
    by_id.into_iter().map(describe).collect()
}

/// A row of the entity list, which leaves out aliases.
pub fn entry(entity: &Entity) -> Value {
    let mut options = json!({"conversation": {"should_expose": entity.is_exposed()}});
    if let Some(switch) = &entity.row.wraps {
        options["switch_as_x"] = json!({"entity_id": switch, "invert": false});
    }
    json!({
        "entity_id": entity.id(),
        "id": entity.registry_id(),
        "unique_id": entity.unique_id,
        "platform": entity.platform(),
        "config_entry_id": config_entry_id(entity),
        "device_id": entity.device_id(),
        "area_id": own_area(entity),
        "labels": label_ids(&entity.row.labels),
        "name": null,
        "original_name": own_name(entity),
        "entity_category": entity.row.entity_category,
        "hidden_by": entity.hidden.then_some("integration"),
        "disabled_by": null,
        "icon": null,
        "options": options,
    })
}

pub fn full_entry(home: &HomeState, id: &str) -> Option<Value> {
    let entity = home.entities.get(id).filter(|entity| !entity.row.unregistered)?;
    let mut full = entry(entity);
    // The leading null stands for the entity's own name.
    full["aliases"] = [None].into_iter().chain(entity.row.aliases.iter().cloned().map(Some)).collect();
    full["device_class"] = Value::Null;
    full["original_device_class"] = json!(entity.row.device_class);
    Some(full)
}

pub fn for_display(home: &HomeState) -> Value {
    let describe = |entity: &Entity| {
        let mut short = object(json!({
            "ei": entity.id(),
            "pl": entity.platform(),
            "ai": own_area(entity),
            "lb": label_ids(&entity.row.labels),
            "di": entity.device_id(),
            "ec": entity.row.entity_category.as_ref().map(|category| u8::from(category == "diagnostic")),
            "hb": entity.hidden.then_some(true),
            "en": own_name(entity),
        }));
        short.retain(|_, value| !value.is_null());
        short
    };
    let entities: Vec<_> = home.registered().map(describe).collect();
    json!({"entity_categories": {"0": "config", "1": "diagnostic"}, "entities": entities})
}

/// Integrations that are set up in YAML have no config entry.
pub fn config_entry_id(entity: &Entity) -> Option<String> {
    let platform = entity.platform();
    let is_yaml = ["group", "homeassistant", "template", entity.domain()].contains(&platform);
    (!is_yaml).then(|| ids::of(platform))
}

/// An entity on a device takes its area from the device.
fn own_area(entity: &Entity) -> Option<&String> {
    entity.row.area_id.as_ref().filter(|_| entity.row.device.is_none())
}

/// What remains of its name without the device's: nothing, for the device's main entity.
fn own_name(entity: &Entity) -> Option<String> {
    let name = entity.name();
    let rest = entity.row.device.as_ref().and_then(|device| name.strip_prefix(device));
    Some(rest.unwrap_or(&name).trim().to_owned()).filter(|name| !name.is_empty())
}

fn label_ids(names: &[String]) -> Vec<String> {
    names.iter().map(|name| ids::slug(name)).collect()
}
