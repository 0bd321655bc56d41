//! The states that an entity can be in, and the words that the app shows for them.

use hass::State;

/// Every state of an available entity; `None` where they are not a fixed few.
pub(super) fn states(entity: &State) -> Option<Vec<&str>> {
    let listed = |attribute| Some(entity.list(attribute).collect::<Vec<_>>()).filter(|all| !all.is_empty());
    let fixed = match entity.domain() {
        "light" | "switch" | "fan" | "binary_sensor" | "input_boolean" | "automation" | "script" | "siren"
        | "humidifier" | "remote" | "calendar" | "schedule" | "update" => "on off",
        "lock" => "locked unlocked locking unlocking open opening jammed",
        "cover" | "valve" => "open closed opening closing stopped",
        "media_player" => "playing paused idle buffering standby on off",
        "vacuum" => "cleaning docked idle paused returning error",
        "timer" => "active paused idle",
        "sun" => "above_horizon below_horizon",
        "alarm_control_panel" => {
            "disarmed armed_home armed_away armed_night armed_vacation armed_custom_bypass pending arming disarming triggered"
        }
        "climate" => return listed("hvac_modes"),
        "select" | "input_select" | "sensor" => return listed("options"),
        _ => return None,
    };
    Some(fixed.split(' ').collect())
}

/// The state that a word such as `dry` or `open` means for a binary sensor of its class.
pub(super) fn binary_state(entity: &State, word: &str) -> Option<&'static str> {
    let (on, off) = match entity.class().filter(|_| entity.domain() == "binary_sensor")? {
        "moisture" => ("wet", "dry"),
        "door" | "garage_door" | "window" | "opening" => ("open", "closed"),
        "lock" => ("unlocked", "locked"),
        "motion" | "occupancy" | "smoke" | "gas" | "carbon_monoxide" | "sound" | "vibration" | "tamper" => {
            ("detected", "clear")
        }
        "presence" => ("home", "away"),
        "connectivity" => ("connected", "disconnected"),
        "battery" => ("low", "normal"),
        "problem" => ("problem", "ok"),
        "safety" => ("unsafe", "safe"),
        _ => return None,
    };
    [(on, "on"), (off, "off")].into_iter().find(|(said, _)| said.eq_ignore_ascii_case(word)).map(|(_, state)| state)
}
