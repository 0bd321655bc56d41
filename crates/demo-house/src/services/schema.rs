//! Checks service data against the selectors in the service's description, and coerces it.

use serde_json::{Value, json};

use super::call::ServiceCall;
use crate::error::{ApiError, Result};
use crate::json::{Fields, number, object};
use crate::model::Target;

/// Keys that a service takes although its description does not list them.
const UNLISTED: [(&str, &[&str]); 3] = [
    ("automation.trigger", &["variables"]),
    ("media_player.play_media", &["media_content_id", "media_content_type", "extra"]),
    ("script.turn_on", &["variables"]),
];
/// Fields whose selector's range only guides a user interface.
const UNBOUNDED: [&str; 6] =
    ["brightness", "brightness_step", "brightness_step_pct", "temperature", "transition", "value"];
const INTEGERS: [&str; 6] = ["brightness", "color_temp_kelvin", "humidity", "percentage", "position", "tilt_position"];
const CHANNELS: [(&str, usize); 5] =
    [("hs_color", 2), ("xy_color", 2), ("rgb_color", 3), ("rgbw_color", 4), ("rgbww_color", 5)];

pub fn check(spec: &Value, call: &mut ServiceCall) -> Result {
    check_response(spec, call.wants_response)?;
    let (action, has_target) = (call.action(), spec.get("target").is_some());
    let is_open = call.domain == "homeassistant" || call.domain == "script" && !has_target;
    let unlisted = UNLISTED.iter().find(|row| row.0 == action).map_or(&[][..], |row| row.1);
    let mut fields = fields_of(spec);
    if action == "media_player.play_media" {
        fields.retain(|(key, _)| *key != "media");
        unpack_media(call)?;
    }
    for (key, value) in &mut call.data {
        let key = key.as_str();
        match fields.iter().find(|field| field.0 == key) {
            Some((_, field)) => *value = coerce(key, value, &field["selector"])?,
            None if is_open || unlisted.contains(&key) => {}
            None if has_target && Target::KEYS.contains(&key) => {}
            None => return Err(refusal("not a valid option", key)),
        }
    }
    let is_missing =
        |(key, field): &&(&str, &Value)| field.flag("required") == Some(true) && !call.data.contains_key(*key);
    if let Some((key, _)) = fields.iter().find(is_missing) {
        return Err(ApiError::missing(key));
    }
    if has_target && call.data.pick(&Target::KEYS).is_empty() {
        let keys = Target::KEYS.join("', '");
        return Err(ApiError::Format(format!("at least one of ['{keys}'] is required")));
    }
    if call.domain == "light" { check_light_exclusions(call) } else { Ok(()) }
}

fn check_response(spec: &Value, wanted: bool) -> Result {
    match (spec["response"].flag("optional"), wanted) {
        (None, true) => Err(ApiError::Validation(
            "service_does_not_support_response",
            "An action which does not return responses can't be called with return_response=True".into(),
        )),
        (Some(false), false) => Err(ApiError::Validation(
            "service_lacks_response_request",
            "The action requires responses and must be called with return_response=True".into(),
        )),
        _ => Ok(()),
    }
}

/// A light takes one brightness and one colour at most.
fn check_light_exclusions(call: &ServiceCall) -> Result {
    for group in ["brightness", "color"] {
        if call.data.keys().filter(|key| key.contains(group)).count() > 1 {
            let reason = format!("two or more values in the same group of exclusion '{group}'");
            return Err(refusal(&reason, &format!("<{group}>")));
        }
    }
    Ok(())
}

/// The id and type of what to play come either as they are, or inside `media`.
fn unpack_media(call: &mut ServiceCall) -> Result {
    let media = call.data.shift_remove("media").map(object).unwrap_or_default();
    let keys = ["media_content_id", "media_content_type"];
    call.data.extend(media.pick(&keys));
    keys.iter().find(|key| !call.data.contains_key(**key)).map_or(Ok(()), |key| Err(ApiError::missing(key)))
}

/// The fields of a description, with those inside its sections.
fn fields_of(spec: &Value) -> Vec<(&str, &Value)> {
    let fields = spec["fields"].as_object().into_iter().flatten();
    fields
        .flat_map(|(key, field)| match field.get("fields") {
            Some(_) => fields_of(field),
            None => vec![(key.as_str(), field)],
        })
        .collect()
}

fn coerce(key: &str, value: &Value, selector: &Value) -> Result<Value> {
    if let Some((_, length)) = CHANNELS.iter().find(|row| row.0 == key) {
        let fits = |list: &&Vec<Value>| list.len() == *length && list.iter().all(|n| number(n).is_some());
        let channels = value.as_array().filter(fits).map(|_| value.clone());
        return channels.ok_or_else(|| refusal(&format!("expected {length} numbers"), key));
    }
    let Some((kind, options)) = selector.as_object().and_then(|kinds| kinds.iter().next()) else {
        return Ok(value.clone());
    };
    match (kind.as_str(), value) {
        ("number" | "color_temp", _) => coerce_number(key, value, options.field("mode").map(|_| options)),
        ("boolean", _) => match value.to_string().trim_matches('"').to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" | "enable" => Ok(json!(true)),
            "0" | "false" | "no" | "off" | "disable" => Ok(json!(false)),
            _ => Err(refusal("invalid boolean value", key)),
        },
        ("select", Value::String(choice)) if key != "color_name" => {
            let listed = options.list("options").iter();
            let choices: Vec<_> = listed.filter_map(|item| item.text("value").or(item.as_str())).collect();
            let reason = format!("value must be one of ['{}']", choices.join("', '"));
            choices.contains(&choice.as_str()).then(|| value.clone()).ok_or(refusal(&reason, key))
        }
        ("text" | "state", Value::Number(_) | Value::Bool(_)) => Ok(json!(value.to_string())),
        _ => Ok(value.clone()),
    }
}

fn coerce_number(key: &str, value: &Value, range: Option<&Value>) -> Result<Value> {
    let is_integer = INTEGERS.contains(&key);
    let expected = if is_integer { "expected int" } else { "expected float" };
    let amount = number(value).ok_or_else(|| refusal(expected, key))?;
    if let Some(range) = range.filter(|_| !UNBOUNDED.contains(&key))
        && let (Some(low), Some(high)) = (range.number("min"), range.number("max"))
        && !(low..=high).contains(&amount)
    {
        return Err(refusal(&format!("expected a value between {low} and {high}"), key));
    }
    Ok(if is_integer { json!(amount as i64) } else { json!(amount) })
}

fn refusal(reason: &str, key: &str) -> ApiError {
    ApiError::Format(format!("{reason} at '{key}'"))
}
