//! What an entity should show once it has obeyed a call.

use serde_json::{Map, Value};

use crate::knobs::{self, Kind, Knob};
use crate::request::colour;
use crate::{Service, State};

type States = &'static [&'static str];

const OFF: States = &["off", "standby"];
const TRACK: States = &["media_content_id", "media_title", "media_track", "media_episode", "media_channel"];

/// One thing to look for.
#[derive(Debug, Clone)]
pub(super) enum Goal {
    /// One of these states, perhaps by way of those that mean "on its way".
    State(States, States),
    /// Any state but these.
    Not(States),
    Value(&'static Knob, Value),
    /// A change in the state or in any of these attributes.
    Change(States),
    /// Playing this item, or at least something new.
    Plays(Value),
    /// A list attribute that holds all of these.
    Holds(&'static str, Vec<String>),
    /// A new run of a script or automation.
    Starts,
}

/// How far an entity has come, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    Waiting,
    Moving,
    Reached,
}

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
    let at = |field: &str, value: u8| knobs::for_field(domain, field).map(|knob| Goal::Value(knob, value.into()));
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
        ("media_player", "join") => {
            data.get("group_members").map(|members| Goal::Holds("group_members", crate::target::items(members)))
        }
        _ => None,
    });
    if name != "turn_off" {
        goals.extend(
            data.iter().filter_map(|(field, value)| Some(Goal::Value(knobs::for_field(domain, field)?, value.clone()))),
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
    let level = |knob: &'static Knob| match knob.shown_as() {
        "state" => Some(Goal::Value(knob, knob.read(&State { state: state.into(), ..State::default() })?)),
        "brightness" if knob.field != "brightness" => None,
        "brightness" | "current_position" | "temperature" | "percentage" if state != "off" => {
            wanted.get(knob.shown_as()).filter(|value| value.is_number()).map(|value| Goal::Value(knob, value.clone()))
        }
        _ => None,
    };
    state_goal(domain, service).into_iter().chain(knobs::of(domain).filter_map(level)).collect()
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
        ("vacuum" | "lawn_mower", "stop" | "pause") => Goal::Not(&["cleaning", "mowing"]),
        (_, "media_play") => is(&["playing", "buffering"]),
        (_, "media_pause" | "media_stop") => Goal::Not(&["playing", "buffering"]),
        ("timer", "start") => is(&["active"]),
        ("timer", "cancel" | "finish") => is(&["idle"]),
        ("todo", "add_item") => Goal::Change(&[]),
        _ => return None,
    })
}

impl Goal {
    /// Whether the entity shows this at all.
    pub fn is_observable(&self, state: &State) -> bool {
        match self {
            Self::Value(knob, _) => knob.read(state).is_some() || state.state == "off" && knob.domain != "light",
            Self::Holds(attribute, _) => state.attributes.contains_key(*attribute),
            _ => true,
        }
    }

    /// Whether this makes an earlier goal pointless, as a position does that of "fully open".
    pub fn replaces(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Value(new, _), Self::Value(old, _)) if new.shown_as() == old.shown_as())
    }

    pub fn progress(&self, before: &State, now: &State) -> Progress {
        let differs = |attributes: States| {
            attributes.iter().any(|name| before.attributes.get(*name) != now.attributes.get(*name))
        };
        let state = now.state.as_str();
        let is_reached = match self {
            Self::State(_, on_the_way) if on_the_way.contains(&state) => return Progress::Moving,
            Self::State(reached, _) => reached.contains(&state),
            Self::Not(states) => !states.contains(&state) && now.is_available(),
            Self::Value(knob, wanted) => return value_progress(knob, wanted, before, now),
            Self::Change(attributes) => differs(attributes) || before.state != now.state && now.is_available(),
            Self::Plays(item) => {
                let has_begun = before.state != now.state && matches!(state, "playing" | "buffering");
                now.attributes.get("media_content_id") == Some(item)
                    || has_begun
                    || differs(TRACK)
                    || differs(&["media_position_updated_at"])
            }
            Self::Holds(attribute, items) => items.iter().all(|item| now.list(attribute).any(|held| held == item)),
            Self::Starts => differs(&["last_triggered"]),
        };
        if is_reached { Progress::Reached } else { Progress::Waiting }
    }

    /// Whether what this looks at has changed.
    pub fn has_moved(&self, before: &State, now: &State) -> bool {
        match self {
            Self::Value(knob, _) => knob.read(before) != knob.read(now),
            Self::Change(_) | Self::Plays(_) | Self::Holds(..) => before.attributes != now.attributes,
            _ => false,
        }
    }

    /// The value that the entity shows for this, as in `brightness_pct 40`.
    pub fn shown(&self, now: &State) -> Option<String> {
        let Self::Value(knob, _) = self else { return None };
        let (name, value) = match knob.kind {
            Kind::Colour => ("rgb_color", now.attributes.get("rgb_color")?.clone()),
            _ => (knob.field, knob.read(now).filter(|_| knob.shown_as() != "state")?),
        };
        let value = value.as_f64().map_or(value, knobs::number_value);
        (!value.is_null()).then(|| format!("{name} {}", value.as_str().map_or_else(|| value.to_string(), Into::into)))
    }
}

fn value_progress(knob: &Knob, wanted: &Value, before: &State, now: &State) -> Progress {
    let (was, is) = (knob.read(before).unwrap_or_default(), knob.read(now).unwrap_or_default());
    let is_reached = match (knob.kind, wanted.as_f64(), is.as_f64()) {
        (Kind::Colour, ..) => {
            let Some((wanted, shown)) = colour::hue_and_saturation(wanted).zip(colour::hue_and_saturation(&is)) else {
                return Progress::Waiting;
            };
            let turn = (wanted.0 - shown.0).rem_euclid(360.0);
            let hue_gap = if wanted.1 < 10.0 { 0.0 } else { turn.min(360.0 - turn) };
            // A bulb reports the nearest colour that it can make, which may be far off.
            let leeway = if was == is { 10.0 } else { 60.0 };
            hue_gap <= leeway && (wanted.1 - shown.1).abs() <= leeway
        }
        (_, Some(wanted), Some(is)) => {
            let gap = (wanted - is).abs();
            // Rounding excuses a device that moved. One that did not must be right already, or on its nearest step.
            let stands_still = was.as_f64() == Some(is)
                && matches!(knob.field, "brightness_pct" | "position" | "tilt_position" | "volume_level");
            let is_near = gap <= knob.tolerance(now, wanted) / if stands_still { 2.0 } else { 1.0 };
            let is_heading_there = was.as_f64().is_some_and(|was| gap < (wanted - was).abs())
                || now.state == if wanted > is { "opening" } else { "closing" };
            if !is_near && is_heading_there && matches!(knob.domain, "cover" | "valve") {
                return Progress::Moving;
            }
            is_near
        }
        _ => is == *wanted,
    };
    if is_reached { Progress::Reached } else { Progress::Waiting }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Progress::{Moving, Reached, Waiting};
    use super::*;

    /// Each case is a call, and the entity's state and one attribute before and after.
    #[test]
    fn progress_towards_a_call() {
        for (call, data, attribute, before, after, expected) in [
            ("light.toggle", json!({}), "", ("on", json!(0)), ("on", json!(0)), Waiting),
            (
                "light.turn_on",
                json!({"brightness_pct": 30}),
                "brightness",
                ("off", json!(null)),
                ("on", json!(255)),
                Waiting,
            ),
            (
                "light.turn_on",
                json!({"brightness_pct": 30}),
                "brightness",
                ("off", json!(null)),
                ("on", json!(76)),
                Reached,
            ),
            (
                "light.turn_on",
                json!({"brightness_pct": 31}),
                "brightness",
                ("on", json!(76)),
                ("on", json!(76)),
                Waiting,
            ),
            ("light.turn_on", json!({"brightness": 0}), "brightness", ("on", json!(9)), ("off", json!(null)), Reached),
            (
                "light.turn_on",
                json!({"rgb_color": [255, 165, 0]}),
                "hs_color",
                ("on", json!([0, 100])),
                ("on", json!([0, 100])),
                Waiting,
            ),
            (
                "light.turn_on",
                json!({"rgb_color": [0, 255, 0]}),
                "hs_color",
                ("on", json!([0, 100])),
                ("on", json!([70, 74])),
                Reached,
            ),
            ("cover.open_cover", json!({}), "current_position", ("open", json!(40)), ("open", json!(40)), Waiting),
            ("cover.open_cover", json!({}), "current_position", ("closed", json!(0)), ("opening", json!(0)), Moving),
            (
                "cover.set_cover_position",
                json!({"position": 10}),
                "current_position",
                ("open", json!(70)),
                ("open", json!(60)),
                Moving,
            ),
            (
                "cover.set_cover_position",
                json!({"position": 10}),
                "current_position",
                ("open", json!(70)),
                ("opening", json!(80)),
                Waiting,
            ),
            (
                "fan.set_percentage",
                json!({"percentage": 0}),
                "percentage",
                ("on", json!(33)),
                ("off", json!(null)),
                Reached,
            ),
            (
                "climate.set_temperature",
                json!({"temperature": 21.3}),
                "temperature",
                ("heat", json!(20)),
                ("heat", json!(21.5)),
                Reached,
            ),
            (
                "climate.set_temperature",
                json!({"temperature": 21.5}),
                "temperature",
                ("heat", json!(21)),
                ("heat", json!(21)),
                Waiting,
            ),
            ("climate.turn_on", json!({}), "", ("off", json!(0)), ("unavailable", json!(0)), Waiting),
            ("lock.lock", json!({}), "", ("unlocked", json!(0)), ("locking", json!(0)), Moving),
        ] {
            let service = Service::parse(call).unwrap();
            let state =
                |(state, value)| State::sample(&format!("{}.x", service.domain), state, json!({attribute: value}));
            let (before, after) = (state(before), state(after));
            let goals = of_call(&service, data.as_object().unwrap(), &before);
            let progress = goals.iter().map(|goal| goal.progress(&before, &after)).min();
            assert_eq!(progress, Some(expected), "{call} {data}: {after:?}");
        }
    }
}
