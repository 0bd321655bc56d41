//! Services that belong to the house rather than to an entity.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::call::{ServiceCall, run_all};
use super::{catalogue, scene};
use crate::error::{ApiError, Result};
use crate::house::EntitySpec;
use crate::json::{Fields, Map, object};
use crate::model::{Entity, HomeState, SharedHome, Target, ids};

/// `homeassistant.turn_on` and its like call the service of that name in each entity's domain,
/// and pass over domains that have none.
pub async fn forward(shared: &SharedHome, call: &ServiceCall) -> Result<Value> {
    let target = Target::parse(&call.data)?;
    if target.everything {
        return Err(ApiError::Format("Entity ID all is an invalid entity ID at 'entity_id'".into()));
    }
    let mut by_action: BTreeMap<String, Vec<String>> = BTreeMap::new();
    {
        let home = shared.lock();
        let mut entities = target.named(&home);
        entities.extend(target.reached(&home).map(|entity| entity.id().to_owned()));
        for id in entities {
            by_action.entry(format!("{}.{}", ids::domain(&id), call.service)).or_default().push(id);
        }
    }
    by_action.retain(|action, _| catalogue::exists(action) && ids::domain(action) != call.domain);
    let calls = by_action.into_iter().map(|(action, entities)| {
        let mut data = json!(call.data);
        data["entity_id"] = json!(entities);
        call.origin.call(&action, data)
    });
    run_all(shared, calls.collect()).await
}

pub fn manage(home: &mut HomeState, call: &ServiceCall) -> Result {
    let text = |key| call.data.text(key).unwrap_or_default();
    match (&*call.domain, &*call.service) {
        ("group", "set") => set_group(home, &call.data),
        ("group", _) => home.remove(&format!("group.{}", text("object_id"))),
        ("scene", "create") => scene::create(home, &call.data)?,
        ("scene", _) if call.origin.is_admin => scene::reload(home),
        ("scene", _) => return Err(ApiError::AdminService),
        (_, "dismiss") => drop(home.notifications.remove(text("notification_id"))),
        (_, "dismiss_all") => home.notifications.clear(),
        _ => {
            let id = call.data.text("notification_id").map_or_else(ids::fresh, str::to_owned);
            home.notify(&id, call.data.text("title"), text("message"));
        }
    }
    Ok(())
}

fn set_group(home: &mut HomeState, data: &Map) {
    let entity_id = format!("group.{}", ids::slug(data.text("object_id").unwrap_or_default()));
    let listed = |key| {
        let items = data.texts(key).into_iter().flat_map(|list| list.split(','));
        items.map(|id| id.trim().to_lowercase()).collect::<BTreeSet<_>>()
    };
    let old = home.entities.get(&entity_id);
    let mut members = listed("entities");
    if !data.contains_key("entities") {
        members.extend(old.into_iter().flat_map(Entity::members).map(str::to_owned));
    }
    let members = &(&members | &listed("add_entities")) - &listed("remove_entities");
    let name = data.text("name").map(str::to_owned).or(old.map(Entity::name));
    let row = EntitySpec { entity_id, name, unregistered: true, ..EntitySpec::default() };
    home.add(Entity::new(row, "unknown", object(json!({"entity_id": members}))));
}
