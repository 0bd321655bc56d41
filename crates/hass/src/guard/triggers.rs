//! What sets an automation off, by its configuration.

use serde_json::Value;

use super::steps::{each, is_template, texts};
use crate::target;

fn of(config: &Value) -> impl Iterator<Item = &Value> {
    each(config, &["triggers", "trigger"]).iter().filter(|trigger| trigger["enabled"] != false)
}

/// Whether an event of this type may set an automation off. What the event carries is not looked at.
pub(super) fn listens_for(config: &Value, event: &str) -> bool {
    let fits = |wanted: &str| wanted == event || wanted == "*" || is_template(wanted) || is_template(event);
    of(config).any(|trigger| texts(&trigger["event_type"]).into_iter().any(fits))
}

/// Whether a change of `entity` may set an automation off. `new_state` is what it becomes, where that is known.
pub(super) fn is_triggered_by(config: &Value, entity: &str, new_state: Option<&str>) -> bool {
    let fires = |trigger: &Value| {
        let texts: Vec<_> = texts(trigger).iter().map(|text| text.to_lowercase()).collect();
        let kind = trigger.get("trigger").or(trigger.get("platform")).and_then(Value::as_str).unwrap_or_default();
        let domain = crate::id::domain(entity);
        let is_named = texts.iter().any(|text| names(text, entity));
        // It may be meant without being named: through an area, a label, or a template that ranges over states.
        let is_implied = kind.contains('.')
            && target::WIDE.iter().any(|field| trigger["target"].get(field).is_some())
            && [domain, "switch", "button", "number", "select", "text"].contains(&crate::id::domain(kind))
            || kind == "event"
                && trigger["event_data"].get("entity_id").is_none()
                && texts.iter().any(|text| text == "state_changed" || text == "call_service")
            || texts.iter().any(|text| {
                is_template(text)
                    && (names(text, &format!("states.{domain}")) && !text.contains(&format!("states.{domain}."))
                        || text.contains(&format!("{domain}.'"))
                        || text.contains(&format!("{domain}.\"")))
            });
        let wanted = each(trigger, &["to"]);
        let is_other_state = kind == "state"
            && trigger.get("attribute").is_none()
            && !wanted.is_empty()
            && new_state.is_some_and(|new| wanted.iter().all(|to| to.as_str().is_some_and(|to| to != new)));
        is_implied || is_named && !is_other_state
    };
    let variables = config.get("trigger_variables").map(texts).unwrap_or_default();
    of(config).any(fires) || variables.iter().any(|text| names(text, entity))
}

/// Whether `text` holds `id` as a whole word.
fn names(text: &str, id: &str) -> bool {
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    text.match_indices(id).any(|(at, _)| !goes_on(&text[at + id.len()..]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn triggers() {
        let fires = |trigger: Value, new| is_triggered_by(&json!({"triggers": trigger}), "input_boolean.guest", new);
        let to_on = json!({"trigger": "state", "entity_id": ["input_boolean.guest"], "to": "on"});
        assert!(fires(to_on.clone(), Some("on")) && fires(to_on.clone(), None) && !fires(to_on, Some("off")));
        assert!(fires(
            json!({"platform": "template", "value_template": "{{ is_state('input_boolean.guest', 'on') }}"}),
            None
        ));
        assert!(fires(json!({"trigger": "template", "value_template": "{{ states.input_boolean | list }}"}), None));
        assert!(fires(json!({"trigger": "event", "event_type": "state_changed"}), None));
        assert!(fires(json!({"trigger": "switch.turned_on", "target": {"label_id": "modes"}}), None));
        assert!(!fires(json!({"trigger": "state", "entity_id": "input_boolean.guest_room"}), None));
    }
}
