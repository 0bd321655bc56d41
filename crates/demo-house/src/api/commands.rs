//! The WebSocket commands that are answered at once.

use serde_json::{Value, json};

use super::config::config;
use super::history::{self, TimeRange};
use super::{registry, related};
use crate::error::{ApiError, Result};
use crate::json::{Fields, object};
use crate::model::{Entity, HomeState, State, Target, User};
use crate::services::{calendar, catalogue};

const ADMIN_ONLY: [&str; 5] = ["automation/config", "config/auth/list", "script/config", "trace/get", "trace/list"];

pub fn answer(home: &mut HomeState, user: &User, kind: &str, request: &Value) -> Result<Value> {
    if ADMIN_ONLY.contains(&kind) && !user.is_admin {
        return Err(ApiError::Unauthorized);
    }
    let text = |key| request.text(key).ok_or_else(|| ApiError::missing(key));
    Ok(match kind {
        "supported_features" => Value::Null,
        "auth/current_user" => {
            json!({"id": user.id, "name": user.name, "is_owner": user.is_admin, "is_admin": user.is_admin})
        }
        "config/auth/list" => home.users.iter().map(account).collect(),
        "get_config" => config(home),
        "get_services" => catalogue::all(home),
        "get_states" => home.states().map(State::to_json).collect(),
        "persistent_notification/get" => home.notifications.values().cloned().collect(),

        "config/area_registry/list" => registry::areas(home),
        "config/device_registry/list" => registry::devices(home),
        "config/floor_registry/list" => registry::floors(home),
        "config/label_registry/list" => registry::labels(home),
        "config/entity_registry/list" => home.registered().map(registry::entry).collect(),
        "config/entity_registry/list_for_display" => registry::for_display(home),
        "config/entity_registry/get_entries" => {
            let ids = request.texts("entity_ids").into_iter();
            ids.map(|id| (id, registry::full_entry(home, id))).collect()
        }
        "config/entity_registry/get" => {
            registry::full_entry(home, text("entity_id")?).ok_or_else(ApiError::no_entity)?
        }
        "entity/source" => home.entities.values().map(|e| (e.id(), json!({"domain": e.platform()}))).collect(),

        "extract_from_target" => extract(home, request)?,
        "search/related" => related::search(home, text("item_type")?, text("item_id")?)?,
        "automation/config" | "script/config" => {
            json!({"config": subject(home, kind, request)?.config})
        }

        "trace/list" if request.text("item_id").is_none() => {
            let traces = home.traces.iter().filter(|((domain, _), _)| request.text("domain") == Some(domain));
            traces.map(|(_, trace)| trace.clone()).collect()
        }
        "trace/list" | "trace/get" => {
            let trace = home.traces.get(&(text("domain")?.to_owned(), text("item_id")?.to_owned())).cloned();
            if kind == "trace/list" { trace.into_iter().collect() } else { trace.ok_or_else(ApiError::no_entity)? }
        }

        "history/history_during_period" => history::compressed(home, &TimeRange::of_command(request)?),
        // The demo house never runs for long enough to compile any.
        "recorder/statistics_during_period" => json!({}),
        "logbook/get_events" => history::logbook(home, &TimeRange::of_command(request)?, false),
        "calendar/event/create" | "calendar/event/delete" => {
            let id = subject(home, kind, request)?.id().to_owned();
            match kind {
                "calendar/event/create" => calendar::create(home, &id, &request["event"])?,
                _ => calendar::delete(home, &id, request)?,
            }
            Value::Null
        }
        _ => return Err(ApiError::Other("unknown_command", "Unknown command.".into())),
    })
}

/// The entity that a command is about. It must be of the domain that the command starts with.
fn subject<'a>(home: &'a HomeState, kind: &str, request: &Value) -> Result<&'a Entity> {
    let entity = request.text("entity_id").and_then(|id| home.entities.get(id));
    entity.filter(|entity| kind.starts_with(entity.domain())).ok_or_else(ApiError::no_entity)
}

fn extract(home: &HomeState, request: &Value) -> Result<Value> {
    let target = Target::parse(&object(request["target"].clone()))?;
    if target.everything {
        return Err(ApiError::Format("Entity ID all is not a valid entity ID at 'target.entity_id'".into()));
    }
    Ok(target.describe(home, request.flag("expand_group") == Some(true)))
}

fn account(user: &User) -> Value {
    json!({
        "id": user.id,
        "name": user.name,
        "username": null,
        "is_owner": user.is_admin,
        "is_active": true,
        "system_generated": false,
        "group_ids": [if user.is_admin { "system-admin" } else { "system-users" }],
    })
}
