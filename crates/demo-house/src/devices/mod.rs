//! How devices answer commands. Each is a pure function from an entity and a command to a
//! [`Reaction`]; `services` applies it.

mod climate;
mod colour;
mod command;
mod light;
mod motion;
pub mod player;
mod value;

use serde_json::{Value, json};

use crate::error::Result;
use crate::house::Track;
use crate::json::{Fields, Map};
use crate::model::{Entity, Patch};
pub use command::{DeviceCommand, Reaction};

/// Services that only set the state: domain, service, state.
const STATE_SERVICES: &[(&str, &str, &str)] = &[
    ("camera", "turn_on", "streaming"),
    ("camera", "turn_off", "idle"),
    ("lawn_mower", "start_mowing", "mowing"),
    ("lawn_mower", "pause", "paused"),
    ("lawn_mower", "dock", "docked"),
    ("vacuum", "start", "cleaning"),
    ("vacuum", "clean_spot", "cleaning"),
    ("vacuum", "pause", "paused"),
    ("vacuum", "stop", "idle"),
];

pub fn react(entity: &Entity, command: &DeviceCommand, tracks: &[Track]) -> Result<Reaction> {
    let (domain, service) = (entity.domain(), command.service);
    if let Some((.., state)) = STATE_SERVICES.iter().find(|row| (row.0, row.1) == (domain, service)) {
        return Ok(Reaction::Now(Patch::state(*state)));
    }
    let patch = match (domain, service) {
        ("alarm_control_panel", _) => return motion::alarm(entity, command),
        ("cover" | "valve", _) => return Ok(motion::cover(entity, command)),
        ("lock", _) => return Ok(motion::lock(entity, command)),
        ("vacuum", "return_to_base") => {
            return Ok(Reaction::Travelling(Patch::state("returning"), Patch::state("docked")));
        }
        ("climate", _) => climate::thermostat(entity, command)?,
        ("fan", _) => climate::fan(entity, command)?,
        ("water_heater", _) => climate::water_heater(entity, command)?,
        ("light", "turn_on") => light::turn_on(entity, command.data),
        ("media_player", _) => player::control(entity, command, tracks),
        ("counter" | "input_number" | "number", _) => value::number(entity, command)?,
        ("input_select" | "select", _) => value::select(entity, command)?,
        ("input_text" | "text", _) => value::text(entity, command)?,
        ("input_datetime", _) => value::date_time(command),
        (_, "turn_on") => Patch::state("on"),
        (_, "turn_off") => Patch::state("off"),
        (_, "press" | "send_message") => Patch::used_now(),
        // What remains sets the attributes that its fields name, such as `humidity`.
        _ => Patch::attributes(command.data.clone()),
    };
    Ok(Reaction::Now(patch))
}

/// The service that a toggle amounts to for this entity now. Any other service is itself.
pub fn resolve_toggle<'a>(entity: &Entity, service: &'a str) -> &'a str {
    let (when_on, when_off) = match (entity.domain(), service) {
        ("cover", "toggle") => ("close_cover", "open_cover"),
        ("valve", "toggle") => ("close_valve", "open_valve"),
        (_, "toggle") => ("turn_off", "turn_on"),
        (_, "toggle_cover_tilt") => {
            let is_shut = entity.memory.number("current_tilt_position") == Some(0.0);
            return if is_shut { "open_cover_tilt" } else { "close_cover_tilt" };
        }
        (_, "media_play_pause") if entity.state == "playing" => return "media_pause",
        (_, "media_play_pause") => return "media_play",
        _ => return service,
    };
    if entity.is_on() { when_on } else { when_off }
}

/// The attributes that an entity shows in its present state.
pub fn shown_attributes(entity: &Entity) -> Map {
    let mut shown = entity.memory.clone();
    match entity.domain() {
        "light" => light::show(entity, &mut shown),
        "cover" | "valve" => drop(shown.insert("is_closed".into(), json!(entity.state == "closed"))),
        "media_player" if entity.state == "off" => {
            shown.retain(|key, _| key.ends_with("_list") || key == "supported_features");
        }
        "media_player" => shown.retain(|key, value| !value.is_null() || key == "group_members"),
        _ => {}
    }
    if let Some(class) = &entity.row.device_class {
        shown.insert("device_class".into(), json!(class));
    }
    shown.insert("friendly_name".into(), Value::String(entity.name()));
    shown
}
