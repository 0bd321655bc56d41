//! Keeping a model from doing the same thing twice in one turn, however it spells it.

use hass::Call;
use kit::{Kind, Result};
use serde_json::json;

/// Domains whose devices neither speak nor run steps of their own.
const SILENT: [&str; 10] =
    ["light", "switch", "fan", "cover", "valve", "lock", "climate", "humidifier", "water_heater", "scene"];

/// Fails if `key`, a command line or a [call's key](keys), is among the `earlier` ones of the turn.
pub fn refuse_repeat(earlier: &[String], key: &String) -> Result<()> {
    if earlier.contains(key) {
        return Err(Kind::Blocked.error("this has been done in this turn already, and is not run twice"));
    }
    Ok(())
}

pub(crate) fn refuse_repeated_calls(earlier: &[String], calls: &[Call]) -> Result<()> {
    if earlier.is_empty() {
        return Ok(());
    }
    keys(calls).try_for_each(|key| refuse_repeat(earlier, &key))
}

/// A key for each call that must not be sent again.
pub fn keys(calls: &[Call]) -> impl Iterator<Item = String> {
    calls.iter().filter(|call| !sets_a_state(call)).map(|call| json!(call).to_string())
}

/// Whether a second such call changes nothing, or undoes a change of mind: on, off and on again.
pub fn sets_a_state(call: &Call) -> bool {
    let (domain, name) = call.service.parts();
    domain != "script" && matches!(name, "turn_on" | "turn_off") && call.data.is_empty()
}

/// Whether a call cannot make a speaker talk.
pub fn is_silent(call: &Call) -> bool {
    let (domain, name) = call.service.parts();
    SILENT.contains(&domain) || name == "turn_off"
}
