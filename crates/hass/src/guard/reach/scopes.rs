//! The entities that an edit would add to an agent's part of the house.

use std::collections::{HashMap, HashSet};

use crate::Facts;
use crate::edit::{Changes, Edit, Item, Place};
use crate::registry::{Device, Entry};
use crate::scope::{ScopeRule, is_called};

/// The entities that `rule` allows after `changes` and not before.
pub(super) fn gained(facts: &Facts, rule: &ScopeRule, changes: &Changes) -> Vec<String> {
    let is_listed_by_id = |entity: &str| rule.entities.as_ref().is_some_and(|globs| globs.matches(entity));
    let mut gained = Vec::new();
    if let Some(rename) = &changes.rename
        && is_listed_by_id(&rename.to)
        && !is_listed_by_id(&rename.from)
    {
        gained.push(rename.from.clone());
    }
    // The whole registry is large, so it is read only if the answer depends on it.
    let Some(names) = rule.areas.as_ref().filter(|_| changes.edits.iter().any(may_move_entities)) else {
        return gained;
    };
    let (before, after) = (Layout::new(facts, &[]), Layout::new(facts, &changes.edits));
    let (old_areas, new_areas) = (before.areas_called(names), after.areas_called(names));
    for entry in facts.all_entries() {
        let was_inside = before.area_of(entry).is_some_and(|area| old_areas.contains(area));
        let is_inside = after.area_of(entry).is_some_and(|area| new_areas.contains(area));
        if is_inside && !was_inside && !is_listed_by_id(&entry.entity_id) {
            gained.push(entry.entity_id.clone());
        }
    }
    gained
}

fn may_move_entities(edit: &Edit) -> bool {
    let fields: &[&str] = match edit.item {
        Item::Entity(_) | Item::Device(_) => &["area_id"],
        Item::Place(Place::Area | Place::Floor, _) => &["name", "floor_id"],
        _ => &[],
    };
    fields.iter().any(|field| edit.new_value(field).is_some())
}

/// Where everything is once some edits have been made.
struct Layout<'a> {
    facts: &'a Facts,
    edits: &'a [Edit],
    devices: HashMap<&'a str, &'a Device>,
}

impl<'a> Layout<'a> {
    fn new(facts: &'a Facts, edits: &'a [Edit]) -> Self {
        Self { facts, edits, devices: facts.devices().iter().map(|device| (device.id.as_str(), device)).collect() }
    }

    /// A field of an item, whose value is `current` unless an edit changes it.
    fn field(&self, item: &Item, key: &str, current: Option<&'a str>) -> Option<&'a str> {
        let new = self.edits.iter().filter(|edit| edit.item == *item).find_map(|edit| edit.new_value(key));
        new.map_or(current, |new| new.as_str())
    }

    /// The ids of the areas that `names` mean, by themselves or by their floor.
    fn areas_called(&self, names: &[String]) -> HashSet<&'a str> {
        let is_meant = |place: Place, id: &str, name: &'a str| {
            let name = self.field(&Item::Place(place, id.to_owned()), "name", Some(name)).unwrap_or_default();
            names.iter().any(|wanted| is_called(wanted, id, name))
        };
        let (floors, mut found) = (self.facts.floors(), HashSet::new());
        for area in self.facts.areas() {
            let item = Item::Place(Place::Area, area.area_id.clone());
            let floor_id = self.field(&item, "floor_id", area.floor_id.as_deref());
            let floor = floors.iter().find(|floor| Some(floor.floor_id.as_str()) == floor_id);
            if is_meant(Place::Area, &area.area_id, &area.name)
                || floor.is_some_and(|floor| is_meant(Place::Floor, &floor.floor_id, &floor.name))
            {
                found.insert(area.area_id.as_str());
            }
        }
        found
    }

    /// An entity's own area, or else its device's, or else that of the device's parent.
    fn area_of(&self, entry: &'a Entry) -> Option<&'a str> {
        let of_device =
            |device: &'a Device| self.field(&Item::Device(device.id.clone()), "area_id", device.area_id.as_deref());
        self.field(&Item::Entity(entry.entity_id.clone()), "area_id", entry.area_id.as_deref()).or_else(|| {
            let device = *self.devices.get(entry.device_id.as_deref()?)?;
            of_device(device).or_else(|| of_device(self.devices.get(device.parent_device_id.as_deref()?)?))
        })
    }
}
