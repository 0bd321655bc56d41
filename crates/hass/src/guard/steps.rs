//! The steps in the configuration of a script or automation.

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
    /// An event, by its type.
    Event(&'a str),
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
pub(super) fn each<'a>(parent: &'a Value, keys: &[&str]) -> &'a [Value] {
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
            steps.push(text("event").map_or(Step::Unknown("a step of an unknown kind"), Step::Event));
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
        let [Step::Scene("scene.a"), Step::Call(call), Step::Event("x")] = &steps[..] else { panic!("{steps:?}") };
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
}
