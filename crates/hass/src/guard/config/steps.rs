//! The steps in the configuration of a script or automation.

use serde_json::{Map, Value};

use super::conditions::all_hold;
use super::variables::{Inputs, Variables};
use super::{each, is_template, texts};
use crate::Service;
use crate::model::target::{self, TargetFields};

/// A step that does something to the house.
#[derive(Debug)]
pub(in crate::guard) enum Step<'a> {
    Call(Box<Call<'a>>),
    Scene(&'a str),
    /// A device action, on one entity (by id or by the registry's id) or on the whole device.
    Device {
        device: &'a str,
        domain: &'a str,
        entity: Option<&'a str>,
        kind: &'a str,
    },
    /// An event, with the fields of its data that are plain text.
    Event(&'a str, Map<String, Value>),
    /// Something whose effect cannot be known, and what to call it.
    Unknown(&'static str),
}

/// A service call as a step has it.
#[derive(Debug, Default)]
pub(in crate::guard) struct Call<'a> {
    /// The service's name as it is written, which may be a template.
    pub action: &'a str,
    /// The services that it can be; `None` if a template can make it any.
    pub services: Option<Vec<Service>>,
    pub target: TargetFields,
    /// Whether a template can make the target anything.
    pub target_is_open: bool,
    pub data: Map<String, Value>,
    /// Whether the data is one template.
    pub data_is_open: bool,
}

/// Every step that a run could take. A branch is left out only if its condition is false for certain.
pub(in crate::guard) fn of<'a>(config: &'a Value, variables: &Variables<'_>) -> Vec<(Step<'a>, &'a Value)> {
    const BODY: [&str; 3] = ["sequence", "actions", "action"];
    if BODY.iter().all(|key| config.get(key).is_none()) {
        return vec![(Step::Unknown("steps that cannot be read"), config)];
    }
    let mut reader = Reader { variables, steps: Vec::new() };
    reader.sequence(each(config, &BODY));
    reader.steps
}

/// The variables that the step `item` hands to a script that it starts with `service`.
pub(in crate::guard) fn inputs(item: &Value, service: &Service, variables: &Variables<'_>) -> Inputs {
    let parts: Vec<_> = ["data", "data_template", "target"].iter().filter_map(|key| item.get(key)).collect();
    let Some(parts) = parts.into_iter().map(Value::as_object).collect::<Option<Vec<_>>>() else {
        return Inputs::default();
    };
    let fields = parts.into_iter().flatten();
    if service.is_script() {
        let beside = item.as_object().into_iter().flatten().filter(|(name, _)| *name == "entity_id");
        return variables.pass(fields.chain(beside));
    }
    match fields.filter(|(name, _)| *name == "variables" || is_template(name)).collect::<Vec<_>>()[..] {
        [] => Inputs::exactly([]),
        [(name, Value::Object(passed))] if name == "variables" => variables.pass(passed),
        _ => Inputs::default(),
    }
}

struct Reader<'a, 'r, 'v> {
    variables: &'r Variables<'v>,
    steps: Vec<(Step<'a>, &'a Value)>,
}

impl<'a> Reader<'a, '_, '_> {
    fn sequence(&mut self, items: &'a [Value]) {
        for item in items.iter().filter(|item| item["enabled"] != false) {
            let is_condition = ["condition", "and", "or", "not"].iter().any(|key| item.get(key).is_some());
            if !is_condition {
                self.step(item);
            } else if all_hold(std::slice::from_ref(item), self.variables) == Some(false) {
                return;
            }
        }
    }

    fn step(&mut self, item: &'a Value) {
        const INERT: [&str; 7] = [
            "delay",
            "wait_template",
            "wait_for_trigger",
            "conditions",
            "variables",
            "stop",
            "set_conversation_response",
        ];
        let text = |key: &str| item.get(key).and_then(Value::as_str);
        let has = |key: &str| item.get(key).is_some();
        if let Value::Array(inner) = item {
            self.sequence(inner);
        } else if let Some(action) = ["action", "service", "service_template"].into_iter().find_map(text) {
            self.steps.push((Step::Call(Box::new(call(action, item, self.variables))), item));
        } else if has("if") {
            self.branches([(each(item, &["if"]), each(item, &["then"]))], each(item, &["else"]));
        } else if has("choose") {
            let options = each(item, &["choose"]).iter();
            let options = options.map(|option| (each(option, &["conditions"]), each(option, &["sequence"])));
            self.branches(options, each(item, &["default"]));
        } else if has("parallel") {
            // A condition ends only its own branch.
            for branch in each(item, &["parallel"]) {
                self.sequence(std::slice::from_ref(branch));
            }
        } else if has("sequence") || has("repeat") {
            self.sequence(each(item.get("repeat").unwrap_or(item), &["sequence"]));
        } else if !INERT.into_iter().any(has) {
            self.steps.push((plain_step(item), item));
        }
    }

    /// Options of which the first whose conditions hold is taken.
    fn branches(&mut self, options: impl IntoIterator<Item = (&'a [Value], &'a [Value])>, otherwise: &'a [Value]) {
        for (conditions, steps) in options {
            let holds = all_hold(conditions, self.variables);
            if holds != Some(false) {
                self.sequence(steps);
            }
            if holds == Some(true) {
                return;
            }
        }
        self.sequence(otherwise);
    }
}

fn plain_step(item: &Value) -> Step<'_> {
    let text = |key: &str| item.get(key).and_then(Value::as_str);
    if let Some(scene) = text("scene") {
        return Step::Scene(scene);
    }
    if let (Some(device), Some(domain)) = (text("device_id"), text("domain")) {
        return Step::Device { device, domain, entity: text("entity_id"), kind: text("type").unwrap_or_default() };
    }
    let Some(event) = text("event") else { return Step::Unknown("a step of an unknown kind") };
    let mut data = item["event_data"].as_object().cloned().unwrap_or_default();
    data.retain(|_, value| value.as_str().is_some_and(|text| !is_template(text)));
    if item.get("event_data_template").is_some() {
        data.clear();
    }
    Step::Event(event, data)
}

fn call<'a>(action: &'a str, step: &'a Value, variables: &Variables<'_>) -> Call<'a> {
    let services = variables.texts_of(action).map(|names| names.iter().filter_map(|it| Service::parse(it)).collect());
    let mut call = Call { action, services, ..Call::default() };
    for (key, part) in [
        ("", Some(step)),
        ("target", step.get("target")),
        ("data", step.get("data")),
        ("data", step.get("data_template")),
    ] {
        let fields = match part {
            Some(Value::Object(fields)) => fields,
            Some(Value::String(_)) if key == "data" => {
                call.data_is_open = true;
                continue;
            }
            Some(Value::String(_)) => {
                call.target_is_open = true;
                continue;
            }
            _ => continue,
        };
        for (name, value) in fields.iter().filter(|(name, _)| *name != "exclude") {
            call.target_is_open |= is_template(name);
            if target::is_target_field(name) {
                for items in texts(value).into_iter().map(|text| variables.texts_of(text)) {
                    call.target_is_open |= items.is_none();
                    call.target.add(&Map::from_iter([(name.clone(), items.unwrap_or_default().into())]));
                }
            } else if key == "data" {
                call.data.insert(name.clone(), value.clone());
            }
        }
    }
    call
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The services and entities that a run can come to, with `*` for any entity.
    fn calls(config: &Value, inputs: &Inputs) -> Vec<String> {
        let describe = |(step, _): (Step<'_>, _)| match step {
            Step::Call(call) if call.target_is_open => format!("{} *", call.action),
            Step::Call(call) => format!("{} {}", call.action, call.target.entities.join(" ")),
            other => format!("{other:?}"),
        };
        of(config, &Variables::new(config, inputs)).into_iter().map(describe).collect()
    }

    #[test]
    fn steps_are_found_at_any_depth() {
        let unlock = json!({"service": "lock.unlock", "data_template": {"entity_id": "lock.a, LOCK.B"}});
        let maybe = json!({"condition": "state", "entity_id": "lock.a", "state": "locked"});
        let config = json!({"sequence": [
            {"delay": 1},
            {"condition": "device", "device_id": "d", "domain": "lock"},
            {"action": "lock.open", "enabled": false},
            {"choose": [{"conditions": maybe, "sequence": unlock}], "default": [{"scene": "scene.a"}]},
            {"parallel": [{"repeat": {"count": 2, "sequence": [{"if": maybe, "then": [], "else": [{"event": "x"}]}]}}]},
        ]});
        let expected = ["lock.unlock lock.a LOCK.B", "Scene(\"scene.a\")", "Event(\"x\", {})"];
        assert_eq!(calls(&config, &Inputs::default()), expected);
    }

    #[test]
    fn a_template_that_can_be_anything_opens_the_target() {
        for mut step in [
            json!({"target": "{{ t }}"}),
            json!({"target": {"area_id": ["hall", "{{ a }}"]}}),
            json!({"entity_id": "lock.{{ states('input_text.which') }}"}),
            json!({"data": {"{{ key }}": "lock.a"}}),
        ] {
            step["action"] = "lock.unlock".into();
            assert_eq!(calls(&json!({"sequence": step}), &Inputs::default()), ["lock.unlock *"], "{step}");
        }
    }

    #[test]
    fn the_trigger_decides_the_branch() {
        let by = |id| json!({"condition": "trigger", "id": [id]});
        let config = json!({"actions": [
            {"choose": [
                {"conditions": [by("home")], "sequence": {"action": "lock.unlock", "entity_id": "lock.a"}},
                {"conditions": "{{ trigger.id == 'dusk' }}", "sequence": {"action": "light.turn_on", "entity_id": "light.a"}},
            ], "default": {"action": "lock.lock", "entity_id": "lock.a"}},
            {"parallel": [by("home"), {"action": "fan.turn_on", "entity_id": "fan.a"}]},
            {"not": [by("dusk")]},
            {"action": "cover.open_cover", "entity_id": "cover.a"},
        ]});
        let at_dusk = calls(&config, &Inputs::of_trigger(json!({"id": "dusk"})));
        assert_eq!(at_dusk, ["light.turn_on light.a", "fan.turn_on fan.a"]);
        assert_eq!(calls(&config, &Inputs::default()).len(), 5);
    }

    #[test]
    fn a_variable_has_every_value_that_it_is_given_anywhere() {
        let config = json!({"variables": {"which": "switch.a"}, "sequence": [
            {"action": "switch.toggle", "entity_id": "{{ which }}"},
            {"repeat": {"for_each": ["switch.b"], "sequence": {"variables": {"which": "{{ repeat.item }}"}}}},
            {"action": "switch.turn_on", "entity_id": "{{ reply }}", "response_variable": "reply"},
        ]});
        let passed = json!({"which": "switch.c"});
        let found = calls(&config, &Inputs::exactly(passed.as_object().unwrap()));
        let mut toggled: Vec<_> = found[0].split(' ').skip(1).collect();
        toggled.sort_unstable();
        assert_eq!((toggled, found[1].as_str()), (vec!["switch.a", "switch.b", "switch.c"], "switch.turn_on *"));
    }
}
