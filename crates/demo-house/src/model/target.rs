//! Which entities a target names, and which it reaches by device, area, floor or label.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Entity, HomeState, ids};
use crate::error::{ApiError, Result};
use crate::house::Area;
use crate::json::{Fields, Map};

type Ids = BTreeSet<String>;

#[derive(Default)]
pub struct Target {
    /// `entity_id: all`.
    pub everything: bool,
    entities: Ids,
    devices: Ids,
    areas: Ids,
    floors: Ids,
    labels: Ids,
}

impl Target {
    pub const KEYS: [&str; 5] = ["entity_id", "device_id", "area_id", "floor_id", "label_id"];

    /// Reads the target keys of service data. Case and spaces in entity ids do not matter, and a
    /// lone string may list several.
    pub fn parse(data: &Map) -> Result<Self> {
        let set = |key| data.texts(key).into_iter().map(str::to_owned).collect();
        let keyword = data.text("entity_id").map(str::to_lowercase);
        let entities: Ids = match keyword.as_deref() {
            Some("all" | "none") => Ids::new(),
            Some(list) => list.split(',').map(|id| id.trim().to_owned()).collect(),
            None => data.texts("entity_id").iter().map(|id| id.to_lowercase()).collect(),
        };
        if !entities.iter().all(|id| ids::is_entity_id(id)) {
            return Err(ApiError::Format("expected 'all' or 'none' at 'entity_id'".into()));
        }
        Ok(Self {
            everything: keyword.as_deref() == Some("all"),
            entities,
            devices: set("device_id"),
            areas: set("area_id"),
            floors: set("floor_id"),
            labels: set("label_id"),
        })
    }

    /// The entities given by id, with `group.*` and lock groups replaced by their members.
    /// Groups of other domains are not expanded: they forward calls themselves.
    pub fn named(&self, home: &HomeState) -> Ids {
        let (mut found, mut expanded) = (Ids::new(), BTreeSet::new());
        let mut pending: Vec<&str> = self.entities.iter().map(String::as_str).collect();
        while let Some(id) = pending.pop() {
            let is_expanded =
                |entity: &&Entity| entity.domain() == "group" || entity.memory.contains_key("group_entities");
            match home.entities.get(id).filter(is_expanded) {
                Some(group) if expanded.insert(id) => pending.extend(group.members()),
                Some(_) => {}
                None => drop(found.insert(id.to_owned())),
            }
        }
        found
    }

    /// The entities that it reaches without naming them.
    pub fn reached<'a>(&'a self, home: &'a HomeState) -> impl Iterator<Item = &'a Entity> {
        home.registered().filter(|entity| !entity.hidden).filter(move |entity| {
            let inside = entity.device_id().is_some_and(|device| self.devices.contains(&device))
                || home.area_of(entity).is_some_and(|area| self.covers(area));
            inside && entity.row.entity_category.is_none() || self.has_label(&entity.row.labels)
        })
    }

    /// The answer to `extract_from_target`.
    pub fn describe(&self, home: &HomeState, expand_groups: bool) -> Value {
        let mut entities = if expand_groups { self.named(home) } else { self.entities.clone() };
        entities.extend(self.reached(home).map(|entity| entity.id().to_owned()));
        let mut areas = self.areas.clone();
        areas.extend(home.areas.iter().filter(|area| self.covers(area)).map(|a| a.area_id.clone()));
        let mut devices = self.devices.clone();
        let is_inside = |entity: &&Entity| home.area_of(entity).is_some_and(|a| self.covers(a));
        devices.extend(home.registered().filter(is_inside).filter_map(Entity::device_id));

        let missing = |wanted: &Ids, known: Ids| wanted - &known;
        let slugs = |names: Vec<&str>| names.into_iter().map(ids::slug).collect();
        json!({
            "referenced_entities": entities,
            "referenced_devices": devices,
            "referenced_areas": areas,
            "missing_devices": missing(&self.devices, home.registered().filter_map(Entity::device_id).collect()),
            "missing_areas": missing(&self.areas, home.areas.iter().map(|a| a.area_id.clone()).collect()),
            "missing_floors": missing(&self.floors, slugs(home.floors())),
            "missing_labels": missing(&self.labels, slugs(home.labels())),
        })
    }

    fn covers(&self, area: &Area) -> bool {
        self.areas.contains(&area.area_id)
            || area.floor.as_ref().is_some_and(|floor| self.floors.contains(&ids::slug(floor)))
            || self.has_label(&area.labels)
    }

    fn has_label(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.labels.contains(&ids::slug(name)))
    }
}

impl HomeState {
    /// The names of the floors, from the first mentioned.
    pub fn floors(&self) -> Vec<&str> {
        distinct(self.areas.iter().flat_map(|area| &area.floor))
    }

    /// The names of the labels in use.
    pub fn labels(&self) -> Vec<&str> {
        let on_areas = self.areas.iter().flat_map(|area| &area.labels);
        distinct(on_areas.chain(self.registered().flat_map(|entity| &entity.row.labels)))
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(*name)).map(String::as_str).collect()
}
