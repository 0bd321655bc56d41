//! An entity's state in English.

use command::vocabulary::{app_words, is_in_state};
use hass::State;

use crate::Wording;

/// At or below this percentage, a battery is low.
const LOW_BATTERY: f64 = 20.0;

/// "Kitchen Light is on, at 40%".
pub fn describe(state: &State) -> String {
    let (name, wording) = (state.name(), Wording::default());
    let verb = if name.ends_with('s') && !name.ends_with("ss") { "are" } else { "is" };
    let number = |attribute: &str| state.number(attribute).map(|number| wording.number(number));
    let mut parts = vec![word(state)];
    match state.domain() {
        "binary_sensor" if parts[0] == "detected" => return format!("{name} has detected something"),
        "light" => parts.extend(state.number("brightness").map(|level| format!("at {:.0}%", level / 2.55))),
        "fan" if state.state == "on" => parts.extend(number("percentage").map(|level| format!("at {level}%"))),
        "cover" | "valve" if state.state == "open" => {
            parts.extend(number("current_position").map(|level| format!("at {level}%")));
        }
        "media_player" => {
            let artist = state.text("media_artist").map(|artist| format!(" by {artist}")).unwrap_or_default();
            parts.extend(state.text("media_title").map(|title| format!("{title}{artist}")));
            parts.extend(state.number("volume_level").map(|level| format!("at volume {:.0}", level * 100.0)));
            parts.extend(holds(state, "muted").then(|| "muted".to_owned()));
        }
        "climate" | "water_heater" => {
            if state.is_available() && state.state != "off" {
                parts = vec![format!("in {} mode", parts[0])];
            }
            let range =
                number("target_temp_low").zip(number("target_temp_high")).map(|(low, high)| format!("{low} to {high}"));
            parts.extend(number("temperature").or(range).map(|degrees| format!("set to {degrees} degrees")));
            parts.extend(number("current_temperature").map(|degrees| format!("and it is {degrees} degrees there")));
        }
        "humidifier" => parts.extend(number("humidity").map(|level| format!("set to {level}%"))),
        _ => {}
    }
    format!("{name} {verb} {}", parts.join(", "))
}

fn word(state: &State) -> String {
    match (app_words(state), state.state.as_str(), state.state.parse::<f64>()) {
        (Some((on, _)), "on", _) => on.to_owned(),
        (Some((_, off)), "off", _) => off.to_owned(),
        (_, "not_home", _) => "away".to_owned(),
        (.., Ok(number)) => match state.unit() {
            Some("%") => format!("{}%", Wording::default().number(number)),
            unit => format!("{} {}", Wording::default().number(number), unit.unwrap_or_default()).trim_end().to_owned(),
        },
        (_, other, _) => other.replace('_', " "),
    }
}

/// Whether an entity is in the state that people mean by `word`.
pub fn holds(state: &State, word: &str) -> bool {
    let is = |states: &[&str]| states.contains(&state.state.as_str());
    let is_off = is(&["off", "closed", "standby", "docked"]) || state.domain() == "vacuum" && !is(&["cleaning"]);
    match word {
        "unavailable" => !state.is_available(),
        _ if is(&command::vocabulary::NO_READING) => false,
        "on" => !is_off,
        "off" => is_off,
        "open" => is(&["open", "opening", "closing", "unlocked", "on"]),
        "closed" => is(&["closed", "locked", "off"]),
        "unlocked" => is(&["unlocked", "open"]),
        "armed" => state.state.starts_with("armed"),
        "muted" => state.attributes.get("is_volume_muted") == Some(&true.into()),
        "low" => is(&["on"]) || state.state.parse().is_ok_and(|level: f64| level <= LOW_BATTERY),
        "detected" => is(&["on"]),
        _ => is_in_state(state, word),
    }
}

/// Whether `word` can be said of an entity: a motion sensor is never open.
pub fn can_be(state: &State, word: &str) -> bool {
    match (word, state.domain()) {
        ("open" | "closed", "binary_sensor") => app_words(state).is_none_or(|(on, _)| on == "open"),
        ("low", _) => state.class() == Some("battery"),
        _ => true,
    }
}
