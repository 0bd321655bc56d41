//! The guard on made-up houses, for the routes that a test server cannot easily be given.

use std::collections::BTreeSet;

use access::Consent;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use super::*;
use crate::client::Definition;
use crate::{Call, Facts, Intent, Origin, Service, State, Target};

/// A house as one JSON object: each entity's `state`, `attributes`, registry `entry`, `device`, `config`
/// and helper `options`.
struct Fixture(Value);

impl Fixture {
    fn plan(&self, safety: Value, service: &str, target: &str, data: Value) -> Plan {
        self.plan_by(&Rules::sample(safety).unwrap(), service, target, data)
    }

    /// Whether a key's call needs the owner.
    fn needs_owner(&self, safety: Value, call: &str) -> bool {
        let (service, target) = call.split_once(' ').unwrap_or((call, ""));
        let plan = self.plan_by(&Rules::sample(safety).unwrap().for_key(), service, target, json!({}));
        plan.require_approval(None, Default::default()).is_err()
    }

    fn plan_by(&self, rules: &Rules, service: &str, target: &str, data: Value) -> Plan {
        let entities = self.0.as_object().unwrap();
        let mut facts = Facts::default();
        facts.snapshot_mut().watched.everything = true;
        for (id, entity) in entities {
            let state = State::sample(id, entity["state"].as_str().unwrap_or("on"), entity["attributes"].clone());
            facts.snapshot_mut().states.add(vec![state]);
        }
        loop {
            let mut call = Call::new(Service::parse(service).unwrap(), data.as_object().cloned().unwrap_or_default());
            call.targets.extend(target.split_whitespace().map(|id| Target::new(id, Origin::Named)));
            let plan = Plan::of(&mut Intent::from(call), &facts, rules, &Default::default());
            let missed = facts.missed.take();
            assert_eq!(missed.fault, None);
            if missed.is_empty() {
                return plan;
            }
            for id in missed.entries {
                let entry = entities.contains_key(&id).then(|| serde_json::from_value(self.entry(&id)).unwrap());
                std::sync::Arc::make_mut(&mut facts.snapshot_mut().entries).insert(id, entry);
            }
            for wanted in missed.definitions {
                let definition = match &wanted {
                    Definition::HelperOptions(id) => entities
                        .values()
                        .find(|entity| entity["entry"]["config_entry_id"] == **id)
                        .map(|it| &it["options"]),
                    Definition::Scene(id) | Definition::Stored(_, id) => {
                        entities.values().find(|entity| entity["attributes"]["id"] == **id).map(|it| &it["config"])
                    }
                };
                facts.snapshot_mut().definitions.insert(wanted, definition.filter(|it| !it.is_null()).cloned());
            }
            for query in missed.queries {
                let answer = self.answer(&serde_json::from_str(&query.to_string()).unwrap());
                facts.snapshot_mut().add_answer(
                    query,
                    crate::facts::snapshot::Answer::new(Ok(serde_json::value::to_raw_value(&answer).unwrap())).into(),
                );
            }
        }
    }

    fn entry(&self, id: &str) -> Value {
        let (domain, name) = id.split_once('.').unwrap();
        let mut entry = json!({"entity_id": id, "platform": domain, "unique_id": name});
        entry.as_object_mut().unwrap().extend(self.0[id]["entry"].as_object().cloned().unwrap_or_default());
        entry
    }

    fn answer(&self, query: &Value) -> Value {
        let ids = || self.0.as_object().unwrap().keys();
        let with = |field: &str, values: &[Value]| -> Vec<_> {
            ids().filter(|id| values.contains(&self.entry(id)[field])).collect()
        };
        match query["type"].as_str().unwrap() {
            "auth/current_user" => json!({"is_admin": true}),
            "script/config" | "automation/config" => {
                json!({"config": self.0[query["entity_id"].as_str().unwrap()]["config"]})
            }
            "entity/source" => ids().map(|id| (id, json!({"domain": self.entry(id)["platform"]}))).collect(),
            "config/entity_registry/list" => ids().map(|id| self.entry(id)).collect(),
            "config/device_registry/list" => ids().filter_map(|id| self.0[id].get("device")).cloned().collect(),
            "search/related" => json!({"entity": with("device_id", &[query["item_id"].clone()])}),
            "extract_from_target" => json!({
                "referenced_entities": with("area_id", query["target"]["area_id"].as_array().unwrap()),
                "missing_areas": [], "missing_floors": [], "missing_labels": [], "missing_devices": [],
            }),
            "get_services" => json!({
                "light": {"turn_on": {}, "toggle": {}}, "cover": {"toggle": {}}, "script": {"turn_on": {}},
                "automation": {"turn_on": {}}, "input_boolean": {"turn_on": {}},
                "sonos": {"snapshot": {"target": {"entity": [{"domain": ["media_player"]}]}}},
                "nuki": {"lock_n_go": {"target": {"entity": [{"domain": ["lock"]}]}}},
            }),
            other => panic!("unexpected query {other}"),
        }
    }

    fn exit(&self, safety: Value, consent: &Consent, call: &str, data: Value) -> u8 {
        let (service, target) = call.split_once(' ').unwrap_or((call, ""));
        self.plan(safety, service, target, data)
            .permit(consent, Default::default(), &[])
            .map_or_else(|error| error.kind.exit_code(), |_| 0)
    }
}

fn house(step: Value) -> Fixture {
    Fixture(json!({
        "lock.door": {"entry": {"device_id": "d", "area_id": "hall", "id": "0123456789abcdef0123456789abcdef"}},
        "button.unlatch": {"entry": {"device_id": "d"}},
        "switch.auto_lock": {"entry": {"device_id": "d"}},
        "light.hall": {"entry": {"platform": "hue", "area_id": "hall"}},
        "switch.relay": {"entry": {"hidden_by": "integration"}},
        "cover.gate": {"attributes": {"device_class": "gate"}, "entry": {"options": {"switch_as_x": {"entity_id": "switch.relay"}}}},
        "media_player.den": {},
        "select.mode": {"entry": {"platform": "template"}},
        "scene.relax": {"entry": {"platform": "hue"}},
        "scene.leave": {"entry": {"platform": "knx"}},
        "group.ring": {"attributes": {"entity_id": ["group.ring", "lock.door", "light.hall"]}},
        "script.it": {"config": {"sequence": [step, {"action": "script.it"}]}},
    }))
}

#[test]
fn a_grant_for_a_scene_that_locks_does_not_cover_it_once_it_unlocks() {
    let house = |state: &str| {
        let attributes = json!({"id": "1", "entity_id": ["lock.door"]});
        let config = json!({"entities": {"lock.door": {"state": state}}});
        Fixture(json!({"lock.door": {}, "scene.night": {"attributes": attributes, "config": config}}))
    };
    let agreed =
        Consent::Granted(house("locked").plan(json!({}), "scene.turn_on", "scene.night", json!({})).needed_grant());
    assert_eq!(house("locked").exit(json!({}), &agreed, "scene.turn_on scene.night", json!({})), 0);
    assert_eq!(house("unlocked").exit(json!({}), &agreed, "scene.turn_on scene.night", json!({})), 3);
}

#[test]
fn a_key_needs_the_owner_for_all_that_may_open_something() {
    let unlock_on = |entity: &str, to: &str| {
        let triggers = json!({"trigger": "state", "entity_id": entity, "to": to});
        json!({"config": {"triggers": triggers, "actions": {"action": "lock.unlock", "entity_id": "lock.door"}}})
    };
    let house = Fixture(json!({
        "lock.door": {},
        "lock.home_made": {"entry": {"platform": "template"}},
        "cover.open": {"state": "open", "attributes": {"device_class": "garage"}},
        "cover.shut": {"state": "closed", "attributes": {"device_class": "garage"}},
        "cover.blind": {"attributes": {"device_class": "blind"}},
        "alarm_control_panel.away": {"state": "armed_away"},
        "light.porch": {},
        "light.desk": {},
        "light.inner": {},
        "light.outer": {"attributes": {"entity_id": ["light.inner"]}, "entry": {"platform": "group"}},
        "switch.plug": {},
        "camera.hall": {},
        "automation.by_light": unlock_on("light.porch", "on"),
        "automation.by_group": unlock_on("light.outer", "on"),
        "automation.by_plug": unlock_on("switch.plug", "on"),
        "automation.harmless": {"config": {"triggers": [], "actions": []}},
        "script.unseen": {"config": {"sequence": {"action": "shell_command.run"}}},
    }));
    let relaxed = || json!({"level": 0, "critical_domains": []});
    for call in [
        "lock.unlock lock.door",
        "lock.lock lock.home_made",
        "cover.close_cover cover.shut",
        "cover.open_cover cover.shut",
        "alarm_control_panel.alarm_arm_home alarm_control_panel.away",
        "light.turn_on light.porch",
        "light.turn_on light.inner",
        "switch.turn_on switch.plug",
        "automation.turn_on automation.harmless",
        "script.turn_on script.unseen",
        "camera.snapshot camera.hall",
        "logbook.log",
        "scene.create",
    ] {
        assert!(house.needs_owner(relaxed(), call), "{call}");
    }
    for call in [
        "lock.lock lock.door",
        "cover.close_cover cover.open",
        "cover.open_cover cover.blind",
        "light.turn_on light.desk",
        "switch.turn_off switch.plug",
        "automation.trigger automation.harmless",
        "notify.notify",
    ] {
        assert!(!house.needs_owner(relaxed(), call), "{call}");
    }
    assert!(!house.needs_owner(json!({"trusted_entities": ["script.unseen"]}), "script.turn_on script.unseen"));
    assert_eq!(house.exit(json!({}), &Consent::None, "light.turn_on light.porch", json!({})), 0);
}

#[test]
fn forbidding_to_open_a_lock_also_forbids_an_intercoms_button() {
    let house = Fixture(json!({
        "button.lobby": {"entry": {"platform": "ring", "translation_key": "open_door"}},
        "button.chime": {"entry": {"platform": "ring"}},
    }));
    let forbidden = Forbidden { service: "lock.open", is_only_if_critical: false, reason: String::new() };
    let is_allowed = |button| forbidden.check(&house.plan(json!({}), "button.press", button, json!({}))).is_ok();
    assert!(!is_allowed("button.lobby") && is_allowed("button.chime"));
}

#[test]
fn each_step_that_can_reach_the_lock_is_stopped() {
    for step in [
        json!({"action": "LOCK.Unlock", "entity_id": "Lock.Door"}),
        json!({"action": "lock.unlock", "data": {"area_id": "hall"}}),
        json!({"action": "lock.unlock", "target": {"entity_id": "ALL"}}),
        json!({"action": "lock.unlock", "target": {"entity_id": "group.ring"}}),
        json!({"action": "lock.unlock", "target": {"entity_id": "0123456789abcdef0123456789abcdef"}}),
        json!({"action": "lock.unlock", "data": "{{ anything }}"}),
        json!({"action": "lock.{{ what }}", "target": {"entity_id": "lock.door"}}),
        json!({"action": "{{ service }}", "target": "{{ target }}"}),
        json!({"action": "scene.apply", "data": {"entities": {"LOCK.door": "unlocked"}}}),
        json!({"action": "scene.apply", "data": {"entities": "{{ all }}"}}),
        json!({"action": "scene.create", "data": {"scene_id": "x", "snapshot_entities": "{{ all }}"}}),
        json!({"action": "group.set", "data": {"object_id": "x", "entities": "light.hall, lock.door"}}),
        json!({"action": "nuki.lock_n_go", "target": {"area_id": "hall"}}),
        json!({"action": "zwave_js.set_value", "target": {"area_id": "hall"}}),
        json!({"action": "button.press", "target": {"entity_id": "button.unlatch"}}),
        json!({"action": "conversation.process", "data": {"text": "open up"}}),
        json!({"device_id": "d", "domain": "lock", "type": "unlock", "entity_id": "0123456789abcdef0123456789abcdef"}),
        json!({"device_id": "d", "domain": "zha", "type": "raw"}),
    ] {
        let house = house(step.clone());
        assert_eq!(house.exit(json!({}), &Consent::None, "script.it", json!({})), 3, "{step}");
        let safety = json!({"level": 0, "blocked_entities": ["lock.door"], "trusted_entities": ["*"]});
        assert_eq!(house.exit(safety, &Consent::Force, "script.turn_on script.it", json!({})), 4, "{step}");
    }
}

#[test]
fn steps_that_cannot_reach_it_need_no_confirmation() {
    for step in [
        json!({"action": "light.turn_off", "target": {"area_id": "hall"}}),
        json!({"action": "light.turn_{{ x }}", "target": {"entity_id": "{{ lamp }}"}}),
        json!({"action": "homeassistant.turn_on", "target": {"entity_id": "group.ring"}}),
        json!({"action": "homeassistant.update_entity", "target": {"entity_id": "lock.door"}}),
        json!({"action": "notify.phone", "data": {"message": "{{ states('lock.door') }}"}}),
        json!({"action": "sonos.snapshot", "target": {"entity_id": "media_player.den"}}),
        json!({"condition": "state", "entity_id": "lock.door", "state": "locked"}),
        json!({"scene": "scene.relax"}),
        json!({"event": "nobody_listens"}),
        json!({"action": "notify.{{ states('input_text.phone') }}"}),
        json!({"action": "homeassistant.turn_{{ 'on' if now().hour > 6 else 'off' }}", "entity_id": "light.hall"}),
    ] {
        let safety = json!({"blocked_entities": ["lock.door"]});
        assert_eq!(house(step.clone()).exit(safety, &Consent::None, "script.it", json!({})), 0, "{step}");
    }
}

#[test]
fn automations_that_a_write_sets_off_are_followed() {
    let state = |entity: &str| json!({"trigger": "state", "entity_id": entity, "to": "on"});
    for (call, trigger, exit) in [
        ("input_boolean.turn_on input_boolean.flag", state("group.outer"), 4),
        ("input_boolean.turn_off input_boolean.flag", state("group.outer"), 0),
        ("input_boolean.turn_on input_boolean.flag", state("group.ring"), 0),
        ("input_boolean.turn_off input_boolean.flag", state("binary_sensor.mirror"), 4),
        ("input_boolean.turn_on input_boolean.flag", state("binary_sensor.any_mirror"), 4),
        ("input_boolean.turn_on input_boolean.flag", state("binary_sensor.vouched_for"), 0),
        ("input_boolean.turn_on input_boolean.flag", state("light.hall"), 0),
        ("input_boolean.turn_on input_boolean.flag", json!([{"triggers": [state("input_boolean.flag")]}]), 4),
        ("script.it", state("script.it"), 4),
        ("script.turn_off script.it", state("script.it"), 0),
        ("scene.turn_on scene.relax", json!({"trigger": "state", "entity_id": "scene.relax"}), 4),
        ("script.it", json!({"trigger": "event", "event_type": ["other", "open_up"]}), 4),
        ("script.it", json!({"trigger": "event", "event_type": "other"}), 0),
    ] {
        let mut house = house(json!({"event": "open_up"}));
        house.0["input_boolean.flag"] = json!({});
        house.0["group.inner"] = json!({"attributes": {"entity_id": ["input_boolean.flag"]}});
        house.0["group.outer"] = json!({"attributes": {"entity_id": ["group.inner"]}});
        house.0["binary_sensor.mirror"] = json!({"entry": {"platform": "template"}});
        house.0["binary_sensor.vouched_for"] = json!({"entry": {"platform": "template"}});
        house.0["binary_sensor.any_mirror"] =
            json!({"entry": {"platform": "group"}, "attributes": {"entity_id": ["binary_sensor.mirror"]}});
        let unlock = json!({"action": "lock.unlock", "entity_id": "lock.door"});
        house.0["automation.open"] = json!({"config": {"triggers": trigger, "actions": unlock}});
        let safety = json!({"blocked_entities": ["lock.door"], "trusted_entities": ["*.vouched_for"]});
        assert_eq!(house.exit(safety, &Consent::Force, call, json!({})), exit, "{call} with {trigger}");
    }
}

#[test]
fn a_disabled_automation_counts_if_the_same_request_may_enable_it() {
    let mut house = house(json!({}));
    let unlock = json!({"action": "lock.unlock", "entity_id": "lock.door"});
    let trigger = json!({"trigger": "state", "entity_id": "input_boolean.flag"});
    house.0["input_boolean.flag"] = json!({});
    house.0["automation.open"] = json!({"state": "off", "config": {"triggers": trigger, "actions": unlock}});
    for (targets, exit) in [("input_boolean.flag", 0), ("automation.open input_boolean.flag", 3)] {
        let call = format!("homeassistant.turn_on {targets}");
        assert_eq!(house.exit(json!({}), &Consent::None, &call, json!({})), exit, "{call}");
    }
}

#[test]
fn the_rules() {
    let house = house(json!({"action": "lock.unlock", "entity_id": "lock.door"}));
    let only = |subject: &str| Consent::Granted(serde_json::from_value(json!([subject])).unwrap());
    for (call, safety, consent, exit) in [
        ("scene.turn_on scene.leave", json!({}), Consent::None, 3),
        ("scene.turn_on scene.relax", json!({"blocked_entities": ["light.hall"]}), Consent::Force, 4),
        ("select.select_option select.mode", json!({}), Consent::None, 3),
        ("switch.turn_on switch.relay", json!({}), Consent::None, 3),
        ("cover.open_cover cover.gate", json!({"blocked_entities": ["switch.relay"]}), Consent::Force, 4),
        ("switch.turn_on switch.auto_lock", json!({}), Consent::None, 3),
        ("switch.turn_on switch.auto_lock", json!({"blocked_entities": ["lock.*"]}), Consent::Force, 0),
        ("script.turn_off script.it", json!({}), Consent::None, 0),
        ("script.it", json!({"trusted_entities": ["script.it"]}), Consent::None, 0),
        ("script.it", json!({"allowed_entities": ["script.*"]}), Consent::Force, 0),
        ("script.it", json!({"allowed_entities": ["light.*"]}), Consent::Force, 4),
        ("script.it", json!({}), only("lock.door (script.it)"), 0),
        ("lock.lock lock.door", json!({}), only("lock.door (lock.lock)"), 0),
        ("lock.unlock lock.door", json!({}), only("lock.door (lock.lock)"), 3),
        ("script.it", json!({}), only("cover.gate"), 3),
        ("update.install update.core", json!({}), Consent::None, 3),
        ("update.skip update.core", json!({}), Consent::None, 0),
        ("backup.create", json!({}), Consent::None, 0),
        ("mqtt.publish", json!({}), Consent::None, 3),
        ("mqtt.publish", json!({"trusted_services": ["mqtt.*"]}), Consent::None, 0),
        ("mqtt.publish", json!({"allowed_entities": ["light.*"]}), Consent::Force, 4),
        ("light.reload", json!({}), Consent::None, 3),
        ("notify.phone", json!({"level": 2}), Consent::None, 3),
        ("light.turn_on light.hall", json!({"level": 2}), Consent::None, 3),
        ("weather.get_forecasts weather.home", json!({"level": 2}), Consent::None, 0),
        ("lock.unlock lock.door", json!({"level": 1}), Consent::None, 0),
    ] {
        assert_eq!(house.exit(safety.clone(), &consent, call, json!({})), exit, "{call} under {safety}");
    }
}

#[test]
fn what_is_agreed_to_holds_the_values_but_no_secret() {
    let data = json!({"position": 0, "code": "4711"});
    let plan = house(json!({})).plan(json!({}), "cover.set_cover_position", "cover.gate", data);
    let term = plan.needed_grant().shown().concat();
    assert!(term.contains("\"position\":0") && !term.contains("4711"), "{term}");
}

impl Fixture {
    /// Adds entities.
    fn with(mut self, entities: Value) -> Self {
        self.0.as_object_mut().unwrap().extend(entities.as_object().unwrap().clone());
        self
    }

    fn asks(&self, call: &str) -> u8 {
        self.exit(json!({}), &Consent::None, call, json!({}))
    }

    fn forced(&self, blocked: &str, call: &str) -> u8 {
        self.exit(json!({"blocked_entities": [blocked]}), &Consent::Force, call, json!({}))
    }
}

fn automation(triggers: Value, actions: Value) -> Value {
    json!({"config": {"triggers": triggers, "actions": actions}})
}

fn on_state(entity: &str) -> Value {
    json!({"trigger": "state", "entity_id": entity})
}

fn unlock() -> Value {
    json!({"action": "lock.unlock", "entity_id": "lock.door"})
}

#[test]
fn events_that_home_assistant_fires_are_followed() {
    let event = |kind: &str, data: Value| json!({"trigger": "event", "event_type": kind, "event_data": data});
    for (trigger, call, exit) in [
        (event("timer.finished", json!({})), "timer.start timer.tea", 4),
        (event("timer.finished", json!({})), "timer.cancel timer.tea", 0),
        (event("timer.finished", json!({})), "input_boolean.toggle input_boolean.flag", 0),
        (event("timer.finished", json!({"entity_id": "timer.egg"})), "timer.start timer.tea", 0),
        (event("script_started", json!({})), "script.it", 4),
        (
            event("automation_triggered", json!({"entity_id": "automation.idle"})),
            "automation.trigger automation.idle",
            4,
        ),
        (event("call_service", json!({"domain": "scene"})), "scene.turn_on scene.relax", 4),
        (event("call_service", json!({"domain": "scene"})), "script.it", 0),
    ] {
        let house = house(json!({"delay": 1})).with(json!({
            "automation.open": automation(trigger.clone(), unlock()),
            "automation.idle": automation(json!([]), json!([])),
        }));
        assert_eq!(house.forced("lock.door", call), exit, "{call} with {trigger}");
    }
}

#[test]
fn a_condition_or_target_that_depends_on_the_trigger_is_worked_out() {
    let any_change = json!({"trigger": "event", "event_type": "state_changed"});
    for (start, exit) in [("person.", 0), ("input_boolean.fl", 3)] {
        let mut watcher = automation(any_change.clone(), unlock());
        watcher["config"]["conditions"] =
            format!("{{{{ trigger.event.data.entity_id.startswith('{start}') }}}}").into();
        let house = house(json!({})).with(json!({"automation.watch": watcher}));
        assert_eq!(house.asks("input_boolean.toggle input_boolean.flag"), exit, "{start}");
    }
    for (target, exit) in [("{{ trigger.entity_id }}", 0), ("{{ states('input_text.which') }}", 4)] {
        let step = json!({"action": "homeassistant.turn_on", "entity_id": target});
        let house =
            house(json!({})).with(json!({"automation.reset": automation(on_state("input_boolean.flag"), step)}));
        assert_eq!(house.forced("light.hall", "input_boolean.turn_on input_boolean.flag"), exit, "{target}");
    }
}

#[test]
fn a_scripts_variables_decide_what_it_reaches() {
    let house = house(json!({})).with(json!({
        "script.switch": {"config": {"sequence": {"action": "homeassistant.toggle", "entity_id": "{{ which }}"}}},
    }));
    for (which, exit) in
        [("light.hall", 0), ("cover.gate", 3), ("light.hall, cover.gate", 3), (r"['\x63over.gate']", 3)]
    {
        assert_eq!(house.exit(json!({}), &Consent::None, "script.switch", json!({"which": which})), exit, "{which}");
    }
}

#[test]
fn a_computed_entity_counts_if_it_may_open_something() {
    let toggle = "input_boolean.toggle input_boolean.flag";
    let with = |sensor: Value, step: Value| {
        house(json!({})).with(
            json!({"binary_sensor.dark": sensor, "automation.a": automation(on_state("binary_sensor.dark"), step)}),
        )
    };
    let in_yaml = json!({"entry": {"platform": "template"}});
    let lock = json!({"action": "lock.lock", "entity_id": "lock.door"});
    assert_eq!(with(in_yaml.clone(), lock.clone()).asks(toggle), 0);
    assert_eq!(with(in_yaml.clone(), lock).forced("lock.door", toggle), 4);
    let any_switch = json!({"action": "switch.turn_on", "entity_id": "{{ states('input_text.which') }}"});
    assert_eq!(with(in_yaml.clone(), any_switch.clone()).asks(toggle), 0);
    assert_eq!(with(in_yaml.clone(), any_switch).forced("switch.relay", toggle), 4);
    assert_eq!(with(in_yaml, unlock()).asks(toggle), 3);
    for (source, exit) in [("sun.sun", 0), ("input_boolean.flag", 3)] {
        let in_app = json!({
            "entry": {"platform": "template", "config_entry_id": "dark"},
            "options": {"state": format!("{{{{ is_state('{source}', 'on') }}}}")},
        });
        assert_eq!(with(in_app, unlock()).asks(toggle), exit, "{source}");
    }
}

#[test]
fn a_chain_may_have_any_length() {
    let mut house = house(json!({}));
    for n in 0..500 {
        let step = json!({"action": "input_boolean.toggle", "entity_id": format!("input_boolean.n{}", n + 1)});
        house.0[format!("automation.n{n}")] = automation(on_state(&format!("input_boolean.n{n}")), step);
    }
    assert_eq!(house.forced("lock.door", "input_boolean.toggle input_boolean.n0"), 0);
    house.0["automation.last"] = automation(on_state("input_boolean.n500"), unlock());
    let plan = house.plan(json!({}), "input_boolean.toggle", "input_boolean.n0", json!({}));
    let chain = &plan.to_confirm().next().unwrap().chain;
    assert_eq!((chain.len(), chain[6].as_str(), chain[12].as_str()), (13, "(991 more)", "lock.door"));
}

#[test]
fn a_run_that_waits_for_a_helper_is_followed() {
    let steps = json!([{"wait_for_trigger": on_state("input_boolean.flag")}, unlock()]);
    for (runs, exit) in [(0, 0), (1, 3)] {
        let waiting = json!({"attributes": {"current": runs}, "config": {"sequence": steps}});
        assert_eq!(
            house(json!({})).with(json!({"script.waiting": waiting})).asks("input_boolean.toggle input_boolean.flag"),
            exit
        );
    }
}

#[test]
fn a_run_that_may_read_anything_follows_every_helper_only_if_it_waits_on_that() {
    let anything = "{% from 'a.jinja' import b %}{{ b('light.hall') }}";
    for (step, exit) in [(json!({"delay": anything}), 0), (json!({"wait_template": anything}), 3)] {
        let running = json!({"attributes": {"current": 1}, "config": {"sequence": [step, unlock()]}});
        let house = house(json!({})).with(json!({"script.running": running}));
        assert_eq!(house.asks("input_boolean.toggle input_boolean.flag"), exit);
    }
}

#[test]
fn a_run_that_polls_or_was_handed_the_helper_is_followed_and_so_is_its_caller() {
    let is_on = json!({"condition": "state", "entity_id": "input_boolean.flag", "state": "on"});
    let running = |steps: Value| json!({"attributes": {"current": 1}, "config": {"sequence": steps}});
    for wait in
        [json!({"repeat": {"until": is_on, "sequence": []}}), json!({"wait_template": "{{ is_state(h, 'on') }}"})]
    {
        let house = house(json!({})).with(json!({
            "script.inner": running(json!([wait])),
            "script.outer": running(json!([{"action": "script.inner"}, unlock()])),
        }));
        assert_eq!(house.forced("lock.door", "input_boolean.turn_on input_boolean.flag"), 4, "{wait}");
        assert_eq!(house.forced("lock.door", "script.turn_off script.inner"), 4, "{wait}");
    }
}

#[test]
fn disabling_an_automation_is_critical_if_it_acts_on_something_critical() {
    let lamp = json!({"action": "light.turn_on", "entity_id": "light.hall"});
    let house = house(unlock()).with(json!({
        "automation.locks": automation(json!([]), json!({"action": "script.it"})),
        "automation.lamp": automation(json!([]), lamp),
    }));
    assert_eq!(house.asks("automation.turn_off automation.locks"), 3);
    assert_eq!(house.forced("lock.door", "automation.turn_off automation.locks"), 0);
    assert_eq!(house.asks("automation.turn_on automation.locks"), 0);
    assert_eq!(house.asks("automation.turn_off automation.lamp"), 0);
}

#[test]
fn helpers_that_were_set_up_in_the_app_are_read() {
    let helper = |platform: &str, options: Value| json!({"entry": {"platform": platform, "config_entry_id": platform}, "options": options});
    let house = house(json!({})).with(json!({
        "switch.heater": {},
        "climate.shed": helper("generic_thermostat", json!({"heater": "switch.heater"})),
        "climate.in_yaml": {"entry": {"platform": "generic_thermostat"}},
        "switch.guests": helper("template", json!({"turn_on": [unlock()], "turn_off": [{"delay": 1}]})),
    }));
    assert_eq!(house.forced("switch.heater", "climate.set_temperature climate.shed"), 4);
    assert_eq!(house.asks("climate.set_temperature climate.in_yaml"), 0);
    let safety = json!({"blocked_entities": ["switch.heater"]});
    assert_eq!(house.exit(safety, &Consent::None, "climate.set_temperature climate.in_yaml", json!({})), 3);
    assert_eq!((house.asks("switch.turn_on switch.guests"), house.asks("switch.turn_off switch.guests")), (3, 0));
}

#[test]
fn entrances_are_known_by_their_registry_entries_and_names() {
    let of = |platform: &str, key: Value| json!({"entry": {"platform": platform, "translation_key": key}});
    let named = |name: &str, class: Value| json!({"attributes": {"friendly_name": name, "device_class": class}});
    let on_device = |id: &str, fields: Value| {
        let mut device = fields;
        device["id"] = id.into();
        json!({"entry": {"platform": "broadlink", "device_id": id}, "device": device})
    };
    let house = house(json!({})).with(json!({
        "button.a": of("ring", json!("open_door")),
        "button.b": of("doorbird", json!(null)),
        "button.c": of("doorbird", json!("ir")),
        "button.d": of("home_connect", json!("open_door")),
        "button.e": of("some_intercom", json!("open_door")),
        "button.f": {"entry": {"device_id": "d", "translation_key": "flash_lights"}},
        "switch.a": named("Driveway gate", json!(null)),
        "switch.b": named("Gate light", json!(null)),
        "switch.c": on_device("opener", json!({"name": "Shelly 1", "name_by_user": "Garage door"})),
        "switch.d": {"entry": {"device_id": "barn"}},
        "binary_sensor.barn": {"entry": {"device_id": "barn", "original_device_class": "garage_door"}},
        "remote.a": on_device("pro", json!({"model": "RM4 pro"})),
        "remote.b": on_device("mini", json!({"model": "RM4 mini"})),
        "cover.a": named("Terrace", json!("shutter")),
        "cover.b": named("Garage", json!("shutter")),
        "cover.c": {"attributes": {"device_class": "blind"}, "entry": {"original_device_class": "gate"}},
        "cover.d": {},
    }));
    for (service, critical, free) in [
        ("button.press button", "abe", "cdf"),
        ("switch.turn_on switch", "acd", "b"),
        ("remote.send_command remote", "a", "b"),
        ("cover.open_cover cover", "bcd", "a"),
    ] {
        for (names, exit) in [(critical, 3), (free, 0)] {
            names
                .chars()
                .for_each(|name| assert_eq!(house.asks(&format!("{service}.{name}")), exit, "{service}.{name}"));
        }
    }
}

#[test]
fn a_scene_that_hides_its_members_reaches_its_device_or_else_its_integration() {
    let house = house(json!({})).with(json!({
        "light.spots": {"entry": {"platform": "mqtt", "device_id": "group"}},
        "cover.motor": {"entry": {"platform": "mqtt"}},
        "scene.spots": {"entry": {"platform": "mqtt", "device_id": "group"}},
        "scene.hub": {"entry": {"platform": "mqtt", "device_id": "hub"}},
    }));
    assert_eq!((house.asks("scene.turn_on scene.spots"), house.asks("scene.turn_on scene.hub")), (0, 3));
    assert_eq!(house.forced("light.spots", "scene.turn_on scene.spots"), 4);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Scripts, scenes, groups and automations point at each other at random. The guard has to agree with plain reachability.
    #[test]
    fn a_blocked_entity_is_found_wherever_it_can_be_reached(
        kinds in prop::collection::vec(0..4usize, 8),
        links in prop::collection::vec(prop::collection::vec(0..10usize, 1..3), 8),
    ) {
        let id = |n: usize| match kinds.get(n) {
            Some(kind) => format!("{}.n{n}", ["script", "automation", "script", "scene"][*kind]),
            None => ["lock.door", "light.hall"][n - 8].to_owned(),
        };
        let step = |n: &usize| match (id(*n).split_once('.').unwrap().0, kinds.get(*n)) {
            ("script", Some(0)) => json!({"action": id(*n)}),
            ("automation", _) => json!({"if": [], "then": {"service": "automation.trigger", "entity_id": id(*n)}}),
            ("lock", _) => json!({"action": "lock.unlock", "target": {"entity_id": "group.ring"}}),
            (domain, _) => json!({"parallel": [{"action": format!("{domain}.turn_on"), "data": {"entity_id": [id(*n)]}}]}),
        };
        let Fixture(Value::Object(mut entities)) = house(step(&0)) else { unreachable!() };
        let mut edges = links.clone();
        for (n, next) in edges.iter_mut().enumerate() {
            let mut entity = Map::new();
            if kinds[n] == 3 {
                // A scene enables an automation; it does not run it.
                entity.insert("attributes".into(), json!({"entity_id": next.iter().map(|n| id(*n)).collect::<Vec<_>>()}));
                next.retain(|n| kinds.get(*n) != Some(&1));
            } else {
                entity.insert("config".into(), json!({"actions": next.iter().map(step).collect::<Vec<_>>()}));
            }
            entities.insert(id(n), entity.into());
        }
        let mut reached = BTreeSet::from([0]);
        for _ in 0..8 {
            reached.extend(reached.clone().iter().filter_map(|n| edges.get(*n)).flatten());
        }
        let exit = Fixture(entities.into()).exit(json!({"blocked_entities": ["lock.door"]}), &Consent::Force, "script.it", json!({}));
        prop_assert_eq!(exit, if reached.contains(&8) { 4 } else { 0 });
    }
}
