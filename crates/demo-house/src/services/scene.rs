//! Scenes: each wanted state becomes the service calls that bring it about.

use serde_json::{Value, json};

use super::call::{CallOrigin, ServiceCall, run_all};
use super::catalogue;
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map};
use crate::model::{Entity, HomeState, Patch, SharedHome};

/// Attributes that a service of their own restores: domain, attribute, service, field.
const SETTERS: &[(&str, &str, &str, &str)] = &[
    ("climate", "temperature", "set_temperature", "temperature"),
    ("climate", "fan_mode", "set_fan_mode", "fan_mode"),
    ("climate", "preset_mode", "set_preset_mode", "preset_mode"),
    ("cover", "current_position", "set_cover_position", "position"),
    ("cover", "current_tilt_position", "set_cover_tilt_position", "tilt_position"),
    ("fan", "percentage", "set_percentage", "percentage"),
    ("fan", "oscillating", "oscillate", "oscillating"),
    ("humidifier", "humidity", "set_humidity", "humidity"),
    ("media_player", "volume_level", "volume_set", "volume_level"),
    ("water_heater", "temperature", "set_temperature", "temperature"),
];
const LIGHT_COLOURS: [&str; 6] =
    ["hs_color", "color_temp_kelvin", "rgb_color", "rgbw_color", "rgbww_color", "xy_color"];

/// `scene.turn_on` and `scene.delete`.
pub(super) async fn serve(shared: &SharedHome, id: &str, call: &ServiceCall) -> Result<Value> {
    let wanted = {
        let mut home = shared.lock();
        let scene = home.entities.get(id).ok_or_else(ApiError::no_entity)?;
        let (wanted, is_saved) = (json!(scene.config.field("entities")), !scene.row.unregistered);
        match (&*call.service, is_saved) {
            ("turn_on", _) => home.update(id, Patch::used_now(), call.context()),
            (_, true) => {
                let reason = format!("The scene {id} is not created with action `scene.create`.");
                return Err(ApiError::Validation("entity_not_dynamically_created", reason));
            }
            (_, false) => {
                home.remove(id);
                return Ok(Value::Null);
            }
        }
        wanted
    };
    apply(shared, &wanted, &call.origin).await
}

pub(super) async fn apply(shared: &SharedHome, entities: &Value, origin: &CallOrigin) -> Result<Value> {
    let mut calls = Vec::new();
    for (id, wanted) in wanted_states(entities)? {
        let home = shared.lock();
        let Some(entity) = home.entities.get(&id) else { continue };
        for (service, mut data) in services_for(entity, &wanted) {
            let action = format!("{}.{service}", entity.domain());
            data["entity_id"] = json!(id);
            if catalogue::exists(&action) {
                calls.push(origin.call(&action, data));
            }
        }
    }
    run_all(shared, calls).await
}

pub(super) fn create(home: &mut HomeState, data: &Map) -> Result {
    let mut entities = data.field("entities").map_or(Ok(Map::new()), wanted_states)?;
    for state in data.texts("snapshot_entities").into_iter().filter_map(|id| home.state(id)) {
        entities.insert(state.entity_id.clone(), json!(state.attributes));
        entities[&state.entity_id]["state"] = json!(state.state);
    }
    home.create_scene(data.text("scene_id").unwrap_or_default(), entities);
    Ok(())
}

/// Drops the scenes that were created but never saved.
pub fn reload(home: &mut HomeState) {
    let created = home.in_domain("scene").filter(|scene| scene.row.unregistered);
    for id in created.map(|scene| scene.id().to_owned()).collect::<Vec<_>>() {
        home.remove(&id);
    }
}

/// A scene's entities by lower-case id, each as an object with a `state` in words.
pub fn wanted_states(entities: &Value) -> Result<Map> {
    let refusal = || ApiError::Format("expected a dictionary at 'entities'".into());
    let normalise = |(id, wanted): (&String, &Value)| {
        let mut wanted = if wanted.is_object() { wanted.clone() } else { json!({"state": wanted}) };
        if let Some(is_on) = wanted.flag("state") {
            wanted["state"] = json!(if is_on { "on" } else { "off" });
        }
        (id.to_lowercase(), wanted)
    };
    Ok(entities.as_object().ok_or_else(refusal)?.iter().map(normalise).collect())
}

fn services_for(entity: &Entity, wanted: &Value) -> Vec<(String, Value)> {
    let (domain, state) = (entity.domain(), wanted.text("state").unwrap_or_default());
    let plain = |service: &str| Some((service.to_owned(), json!({})));
    let with_state = |service: &str, key: &str| Some((service.to_owned(), json!({key: state})));
    let main = match (domain, state) {
        ("light", "on") => Some(("turn_on".into(), light_settings(wanted))),
        ("scene" | "script", _) => None,
        _ if state == entity.state => None,
        ("alarm_control_panel", _) => plain(&format!("alarm_{}", state.replace("armed", "arm"))),
        ("climate", _) => with_state("set_hvac_mode", "hvac_mode"),
        ("cover" | "valve", "open") => plain(&format!("open_{domain}")),
        ("cover" | "valve", "closed") => plain(&format!("close_{domain}")),
        ("input_select" | "select", _) => with_state("select_option", "option"),
        ("input_number" | "input_text" | "number" | "text", _) => with_state("set_value", "value"),
        ("lock", _) => plain(state.trim_end_matches("ed")),
        ("media_player", "playing") => plain("media_play"),
        ("media_player", "paused") => plain("media_pause"),
        _ => plain(&format!("turn_{state}")),
    };
    let setters = SETTERS.iter().filter(|row| row.0 == domain && state != "off");
    let extras = setters.filter_map(|&(_, attribute, service, field)| {
        Some((service.to_owned(), json!({field: wanted.field(attribute)?})))
    });
    main.into_iter().chain(extras).collect()
}

/// Only state attributes count here, so `brightness_pct` is ignored.
fn light_settings(wanted: &Value) -> Value {
    let in_mode = |key: &&str| wanted.text("color_mode").is_none_or(|mode| key.starts_with(mode));
    let colour = LIGHT_COLOURS.into_iter().filter(in_mode).find(|key| wanted.field(key).is_some());
    let mut settings = wanted.pick(colour.as_slice());
    settings.extend(wanted.pick(&["brightness", "effect"]));
    settings.into()
}
