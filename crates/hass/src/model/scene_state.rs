//! The part of a state that a scene can bring back. It serves both `undo` and capturing a room.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::State;
use crate::model::property;

/// A state and its settable attributes, in the form that scenes take.
pub type SceneState = Map<String, Value>;

/// An entity before and after a write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// As it was.
    pub before: SceneState,
    /// As it was when we stopped watching.
    pub after: SceneState,
}

/// Domains that a scene can set although they have no properties.
const SWITCHED: [&str; 6] = ["switch", "input_boolean", "lock", "automation", "remote", "alarm_control_panel"];

/// The scene state of an entity; `None` if there is nothing to bring back.
pub(crate) fn of(state: &State) -> Option<SceneState> {
    let domain = state.domain();
    let is_at_rest = !["unavailable", "unknown", "jammed", "triggered"].contains(&state.state.as_str());
    if !is_at_rest || state.holds_password() || !SWITCHED.contains(&domain) && property::of(domain).next().is_none() {
        return None;
    }
    let colour = state
        .text("color_mode")
        .map(|mode| if mode == "color_temp" { "color_temp_kelvin".into() } else { format!("{mode}_color") });
    let names: Vec<&str> = match domain {
        "light" => ["brightness", "effect", "color_mode"].into_iter().chain(colour.as_deref()).collect(),
        _ => property::of(domain).map(property::Property::shown_as).collect(),
    };
    let is_kept = |(name, value): &(&String, &Value)| !value.is_null() && names.contains(&name.as_str());
    let kept = state.attributes.iter().filter(is_kept).map(|(name, value)| (name.clone(), value.clone()));
    Some([("state".to_owned(), state.state.as_str().into())].into_iter().chain(kept).collect())
}

/// Whether two scene states differ by no more than a device's rounding.
pub(crate) fn resemble(a: &SceneState, b: &SceneState) -> bool {
    fn alike(a: &Value, b: &Value) -> bool {
        match (a, b, a.as_f64().zip(b.as_f64())) {
            (.., Some((a, b))) => (a - b).abs() <= a.abs().max(b.abs()) / 100.0,
            (Value::Array(a), Value::Array(b), _) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b)),
            _ => a == b,
        }
    }
    a.iter().all(|(name, value)| {
        b.get(name).is_none_or(|other| alike(value, other))
            && (b.contains_key(name) || name == "effect" || !name.contains("color"))
    })
}
