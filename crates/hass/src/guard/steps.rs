//! The steps and triggers in the configuration of a script or automation.

use serde_json::{Map, Value};

use crate::target::{self, Spec};

/// A step that does something to the house.
#[derive(Debug)]
pub(super) enum Step<'a> {
    Call(Call<'a>),
    Scene(&'a str),
    /// A device action, on one entity (by id or by the registry's id) or on the whole device.
    Device {
        device: &'a str,
        domain: &'a str,
        entity: Option<&'a str>,
    },
    /// Something whose effect cannot be known, and what to call it.
    Unknown(&'static str),
}

/// A service call as a step has it.
#[derive(Debug)]
pub(super) struct Call<'a> {
    /// The service's name, which may be a template.
    pub action: &'a str,
    pub target: Spec,
    /// Whether a template has a say in the target.
    pub target_is_open: bool,
    pub data: Map<String, Value>,
    /// Whether the data is one template.
    pub data_is_open: bool,
}

pub(super) fn is_template(text: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|opening| text.contains(opening))
}

/// Every text in `value`, the keys of objects included.
pub(super) fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, value)| [vec![key.as_str()], texts(value)].concat()).collect()
        }
        _ => Vec::new(),
    }
}

/// One value or a list of them, under the first of `keys` that is there.
fn each<'a>(parent: &'a Value, keys: &[&str]) -> &'a [Value] {
    match keys.iter().find_map(|key| parent.get(key)) {
        Some(Value::Array(items)) => items,
        Some(Value::Null) | None => &[],
        Some(one) => std::slice::from_ref(one),
    }
}

/// Every step that a script or automation could take, whatever its conditions.
pub(super) fn of(config: &Value) -> Vec<Step<'_>> {
    const BODY: [&str; 3] = ["sequence", "actions", "action"];
    let mut steps = Vec::new();
    if BODY.iter().all(|key| config.get(key).is_none()) {
        steps.push(Step::Unknown("steps that cannot be read"));
    }
    collect(each(config, &BODY), &mut steps);
    steps
}

fn collect<'a>(items: &'a [Value], steps: &mut Vec<Step<'a>>) {
    const INERT: [&str; 11] = [
        "delay",
        "wait_template",
        "wait_for_trigger",
        "condition",
        "conditions",
        "and",
        "or",
        "not",
        "variables",
        "stop",
        "set_conversation_response",
    ];
    for item in items.iter().filter(|item| item["enabled"] != false) {
        let text = |key: &str| item.get(key).and_then(Value::as_str);
        let has = |keys: &[&str]| keys.iter().any(|key| item.get(key).is_some());
        if let Value::Array(inner) = item {
            collect(inner, steps);
        } else if let Some(action) = ["action", "service", "service_template"].into_iter().find_map(text) {
            steps.push(Step::Call(call(action, item)));
        } else if has(&["sequence", "parallel", "choose", "if", "repeat"]) {
            for key in ["sequence", "parallel", "then", "else", "default"] {
                collect(each(item, &[key]), steps);
            }
            for branch in each(item, &["choose"]).iter().chain(item.get("repeat")) {
                collect(each(branch, &["sequence"]), steps);
            }
        } else if has(&INERT) {
            continue;
        } else if let Some(scene) = text("scene") {
            steps.push(Step::Scene(scene));
        } else if let (Some(device), Some(domain)) = (text("device_id"), text("domain")) {
            steps.push(Step::Device { device, domain, entity: text("entity_id") });
        } else {
            steps.push(Step::Unknown(if has(&["event"]) { "an event" } else { "a step of an unknown kind" }));
        }
    }
}

fn call<'a>(action: &'a str, step: &'a Value) -> Call<'a> {
    let mut call =
        Call { action, target: Spec::default(), target_is_open: false, data: Map::new(), data_is_open: false };
    for (key, part) in [
        ("", Some(step)),
        ("target", step.get("target")),
        ("data", step.get("data")),
        ("data", step.get("data_template")),
    ] {
        match part {
            Some(Value::Object(fields)) => {
                let mut literal = Map::new();
                for (name, value) in fields.iter().filter(|(name, _)| *name != "exclude") {
                    if is_template(name) || target::is_target_field(name) && texts(value).into_iter().any(is_template) {
                        call.target_is_open = true;
                    }
                    if target::is_target_field(name) {
                        let items = texts(value).into_iter().filter(|text| !is_template(text));
                        literal.insert(name.clone(), items.collect::<Vec<_>>().into());
                    } else if key == "data" {
                        call.data.insert(name.clone(), value.clone());
                    }
                }
                call.target.add(&literal);
            }
            Some(Value::String(_)) if key == "data" => call.data_is_open = true,
            Some(Value::String(_)) => call.target_is_open = true,
            _ => {}
        }
    }
    call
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
        trigger["enabled"] != false && (is_implied || is_named && !is_other_state)
    };
    let variables = config.get("trigger_variables").map(texts).unwrap_or_default();
    each(config, &["triggers", "trigger"]).iter().any(fires) || variables.iter().any(|text| names(text, entity))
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
    fn steps_are_found_at_any_depth() {
        let unlock = json!({"service": "lock.unlock", "data_template": {"entity_id": "lock.a, LOCK.B"}});
        let config = json!({"sequence": [
            {"delay": 1},
            {"condition": "device", "device_id": "d", "domain": "lock"},
            {"action": "lock.open", "enabled": false},
            {"choose": [{"conditions": [], "sequence": unlock}], "default": [{"scene": "scene.a"}]},
            {"parallel": [{"repeat": {"count": 2, "sequence": [{"if": [], "then": [], "else": [{"event": "x"}]}]}}]},
        ]});
        let steps = of(&config);
        let [Step::Scene("scene.a"), Step::Call(call), Step::Unknown("an event")] = &steps[..] else {
            panic!("{steps:?}")
        };
        assert_eq!(call.target.entities, ["lock.a", "LOCK.B"]);
        assert!(!call.target_is_open);
    }

    #[test]
    fn a_template_anywhere_in_the_target_opens_it() {
        for step in [
            json!({"target": "{{ t }}"}),
            json!({"target": {"area_id": ["hall", "{{ a }}"]}}),
            json!({"entity_id": "lock.{% if x %}a{% endif %}"}),
            json!({"data": {"{{ key }}": "lock.a"}}),
        ] {
            assert!(call("lock.unlock", &step).target_is_open, "{step}");
        }
    }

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
