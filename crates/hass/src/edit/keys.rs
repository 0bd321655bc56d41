//! The old and the current spelling of the keys of automations and scripts.

use serde_json::{Map, Value};

/// Keys whose contents are the user's own data, in which `service` or `platform` may mean anything.
const DATA: [&str; 10] = [
    "data",
    "data_template",
    "event_data",
    "event_data_template",
    "fields",
    "for_each",
    "options",
    "response",
    "trigger_variables",
    "variables",
];

/// `config` as Home Assistant writes it today: `triggers` for `trigger`, `action` for `service`, and so on.
pub fn with_current_keys(config: &Value) -> Value {
    let Value::Object(fields) = config else { return config.clone() };
    let top = [("trigger", "triggers"), ("condition", "conditions"), ("action", "actions")];
    respell(fields, &top)
}

fn respell(fields: &Map<String, Value>, spellings: &[(&str, &str)]) -> Value {
    let mut respelt = Map::new();
    for (key, value) in fields {
        // With both spellings the server reports the mistake, so both stay.
        let new = spellings.iter().find(|(old, new)| old == key && !fields.contains_key(*new));
        let value = if DATA.contains(&key.as_str()) { value.clone() } else { inner(value) };
        respelt.insert(new.map_or(key.as_str(), |(_, new)| new).to_owned(), value);
    }
    respelt.into()
}

fn inner(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(inner).collect(),
        // A blueprint's inputs have names of its author's choosing, though their values may be steps.
        Value::Object(fields) if fields.contains_key("path") && fields.contains_key("input") => value.clone(),
        Value::Object(fields) => respell(fields, &[("service", "action"), ("platform", "trigger")]),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn old_keys_are_respelt_except_in_data() {
        let old = json!({
            "trigger": {"platform": "event", "event_data": {"service": "x"}}, "condition": [{"condition": "time"}],
            "action": [{"if": [], "then": {"service": "notify.a", "data": {"data": {"platform": "ios"}}}}],
        });
        let new = json!({
            "triggers": {"trigger": "event", "event_data": {"service": "x"}}, "conditions": [{"condition": "time"}],
            "actions": [{"if": [], "then": {"action": "notify.a", "data": {"data": {"platform": "ios"}}}}],
        });
        assert_eq!(with_current_keys(&old), new);
        assert_eq!(with_current_keys(&new), new);
    }
}
