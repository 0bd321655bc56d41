//! What an entity should show once it has obeyed a call or a scene.

use serde_json::{Map, Value};

use super::goal::{Goal, States};
use crate::integrations::Behaviour;
use crate::model::property::{self, Kind, Property};
use crate::request::colour;
use crate::{Service, State};

const OFF: States = &["off", "standby"];

/// The goals of a call for an entity. `addressed` is the entity itself or its group, whose state decides a toggle.
pub(super) fn of_call(service: &Service, data: &Map<String, Value>, addressed: &State) -> Vec<Goal> {
    let domain = addressed.domain();
    let is_zero = |field: &str| data.get(field).and_then(Value::as_f64) == Some(0.0);
    let name = match untoggled(&service.name, addressed) {
        "turn_on" | "set_percentage" if is_zero("brightness") || is_zero("brightness_pct") || is_zero("percentage") => {
            "turn_off"
        }
        // A step down may end in the dark.
        "turn_on" if data.keys().any(|field| field.starts_with("brightness_step")) => return Vec::new(),
        name => name,
    };
    let at =
        |field: &str, value: u8| property::for_field(domain, field).map(|property| Goal::Value(property, value.into()));
    let mut goals: Vec<Goal> = state_goal(domain, name).into_iter().collect();
    goals.extend(match (domain, name) {
        ("script", "turn_on") | ("automation", "trigger") => Some(Goal::Starts),
        ("script", _) if service.is_script() => Some(Goal::Starts),
        (_, "open_cover" | "open_valve") => at("position", 100),
        (_, "open_cover_tilt") => at("tilt_position", 100),
        (_, "close_cover_tilt") => at("tilt_position", 0),
        (_, "media_next_track" | "media_previous_track") => {
            Some(Goal::Change(&["media_position", "media_content_id", "media_title", "media_track", "media_episode"]))
        }
        ("media_player", "play_media")
            if data.get("announce") != Some(&true.into()) && !data.contains_key("enqueue") =>
        {
            let item = data
                .get("media_content_id")
                .or(data.get("media_id"))
                .or_else(|| data.get("media")?.get("media_content_id"));
            Some(Goal::Plays(item.cloned().unwrap_or_default()))
        }
        ("todo", "update_item") if data.get("status").is_some_and(|status| status == "completed") => {
            Some(Goal::Change(&[]))
        }
        ("media_player", "unjoin") => Some(Goal::Alone),
        ("media_player", "join") => {
            data.get("group_members").map(|members| Goal::Holds("group_members", crate::model::target::items(members)))
        }
        _ => None,
    });
    if name != "turn_off" {
        goals.extend(
            data.iter()
                .filter_map(|(field, value)| Some(Goal::Value(property::for_field(domain, field)?, value.clone()))),
        );
    }
    goals
}

/// The goals of an entity in a scene: its state, and the levels that go with it.
pub(super) fn of_scene(domain: &str, wanted: &Value) -> Vec<Goal> {
    let state = wanted.get("state").unwrap_or(wanted);
    let state = state.as_bool().map(|on| if on { "on" } else { "off" }).or(state.as_str()).unwrap_or_default();
    let service = match (domain, state) {
        ("media_player", "on" | "playing" | "paused" | "idle") => return Vec::new(),
        ("lock", "locked") => "lock",
        ("lock", "unlocked") => "unlock",
        ("cover" | "valve", "open") => "open_cover",
        ("cover" | "valve", "closed") => "close_cover",
        (_, "on") => "turn_on",
        (_, "off") => "turn_off",
        _ => "",
    };
    // A scene may hold a light's colour in every notation; its mode says which one counts.
    let counts = |field: &str| {
        wanted["color_mode"].as_str().is_none_or(|mode| !field.contains("color") || field.starts_with(mode))
    };
    let level = |property: &'static Property| {
        let value = match property.kind {
            _ if property.shown_as() == "state" => property.read(&State { state: state.into(), ..State::default() })?,
            _ if state == "off" || property.field == "brightness_pct" || !counts(property.field) => return None,
            Kind::Colour => wanted.get(property.field)?.clone(),
            _ => wanted.get(property.shown_as()).filter(|value| value.is_number() || value.is_boolean())?.clone(),
        };
        (!value.is_null()).then_some(Goal::Value(property, value))
    };
    state_goal(domain, service).into_iter().chain(property::of(domain).filter_map(level)).collect()
}

/// A goal of `service`, as far as this device can meet it; `None` if it cannot at all.
pub(super) fn fit(goal: Goal, service: &Service, device: &State, behaviours: &[Behaviour]) -> Option<Goal> {
    let Goal::Value(property, wanted) = &goal else { return Some(goal) };
    if matches!(property.kind, Kind::Colour) {
        return colour::is_shown_by(device).then_some(goal);
    }
    let Some(wanted) = wanted.as_f64() else { return Some(goal) };
    let is_open_at_half = behaviours.contains(&Behaviour::OpenAtHalfTilt) && service.name.ends_with("_cover_tilt");
    let volume_steps = behaviours.iter().find_map(|behaviour| match behaviour {
        Behaviour::VolumeSteps(steps) => Some(f64::from(*steps)),
        _ => None,
    });
    let reachable = match (property.field, volume_steps) {
        ("tilt_position", _) if is_open_at_half && wanted == 0.0 => {
            return Some(Goal::State(&["closed"], &["closing"]));
        }
        ("tilt_position", _) if is_open_at_half => 50.0,
        ("volume_level", Some(steps)) => (wanted * steps).round_ties_even() / steps,
        // A group takes the whites of all its bulbs, and each bulb keeps to its own.
        ("color_temp_kelvin", _) => {
            let (warmest, coolest) = property.limits(device);
            wanted.max(warmest).min(coolest)
        }
        _ => return Some(goal),
    };
    Some(Goal::Value(property, property::number_value(reachable)))
}

/// What a toggle comes to, from this state.
fn untoggled<'a>(service: &'a str, state: &State) -> &'a str {
    match (service, state.domain(), state.state.as_str()) {
        ("toggle", "cover" | "valve", "closed") => "open_cover",
        ("toggle", "cover" | "valve", "open") => "close_cover",
        // It stops or turns round, as the device likes.
        ("toggle", "cover" | "valve", _) => "",
        ("toggle", "media_player", now) if OFF.contains(&now) => "turn_on",
        ("toggle", _, "off" | "unknown") => "turn_on",
        ("toggle", ..) => "turn_off",
        ("toggle_cover_tilt", ..) if state.number("current_tilt_position") == Some(0.0) => "open_cover_tilt",
        ("toggle_cover_tilt", ..) => "close_cover_tilt",
        ("media_play_pause", _, "playing") => "media_pause",
        ("media_play_pause", ..) => "media_play",
        _ => service,
    }
}

fn state_goal(domain: &str, service: &str) -> Option<Goal> {
    let is = |reached| Goal::State(reached, &[]);
    let arms = |reached| Goal::State(reached, &["arming", "pending"]);
    Some(match (domain, service) {
        ("scene" | "script", "turn_on") | ("camera", _) => return None,
        ("climate" | "media_player" | "water_heater", "turn_on") => Goal::Not(OFF),
        (_, "turn_on") => is(&["on"]),
        // Many televisions leave the network in standby.
        ("media_player" | "remote", "turn_off") => is(&["off", "standby", "unavailable"]),
        (_, "turn_off") => is(OFF),
        (_, "open_cover" | "open_valve") => Goal::State(&["open"], &["opening"]),
        (_, "close_cover" | "close_valve") => Goal::State(&["closed"], &["closing"]),
        (_, "stop_cover" | "stop_valve") => Goal::Not(&["opening", "closing"]),
        ("lock", "lock") => Goal::State(&["locked"], &["locking"]),
        ("lock", "unlock") => Goal::State(&["unlocked", "open"], &["unlocking"]),
        ("lock", "open") => Goal::State(&["open", "unlocked"], &["opening", "unlocking"]),
        (_, "alarm_disarm") => Goal::State(&["disarmed"], &["disarming"]),
        (_, "alarm_arm_home") => arms(&["armed_home"]),
        (_, "alarm_arm_away") => arms(&["armed_away"]),
        (_, "alarm_arm_night") => arms(&["armed_night"]),
        (_, "alarm_arm_vacation") => arms(&["armed_vacation"]),
        (_, "alarm_arm_custom_bypass") => arms(&["armed_custom_bypass"]),
        (_, "alarm_trigger") => arms(&["triggered"]),
        ("vacuum", "start") => is(&["cleaning"]),
        ("lawn_mower", "start_mowing") => is(&["mowing"]),
        ("vacuum", "return_to_base") | ("lawn_mower", "dock") => Goal::State(&["docked"], &["returning"]),
        ("vacuum" | "lawn_mower", "stop" | "pause") => Goal::Not(&["cleaning", "mowing", "returning"]),
        (_, "media_play") => is(&["playing", "buffering"]),
        (_, "media_pause" | "media_stop") => Goal::Not(&["playing", "buffering"]),
        ("timer", "start") => is(&["active"]),
        ("timer", "cancel" | "finish") => is(&["idle"]),
        ("todo", "add_item") => Goal::Change(&[]),
        _ => return None,
    })
}
