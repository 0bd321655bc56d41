//! The guard on set-ups that real houses have, added to the real Home Assistant for one test each.

use net::Method;
use serde_json::{Value, json};

use super::stand_ins::StandIns;
use crate::support::{Home, eventually};

const BLOCKED: &str = "[safety]\nblocked_entities = ['cover.garage_door', 'switch.coffee_maker']";

/// Something that a test has added to the house. Dropping it deletes it.
struct Added<'a>(&'a Home, String);

impl Drop for Added<'_> {
    fn drop(&mut self) {
        self.0.send(Method::DELETE, &self.1, &json!({}));
    }
}

fn add_automation<'a>(home: &'a Home, name: &str, mut config: Value) -> Added<'a> {
    config["alias"] = name.into();
    let path = format!("/api/config/automation/config/{name}");
    assert_eq!(home.send(Method::POST, &path, &config)["result"], "ok");
    eventually("the automation is loaded", || home.state(&format!("automation.{name}")) == "on");
    Added(home, path)
}

/// Makes a helper as the app does, by answering each form of its config flow.
fn add_helper<'a>(home: &'a Home, integration: &str, answers: &[Value], entity: &str) -> Added<'a> {
    let mut step = home.send(Method::POST, "/api/config/config_entries/flow", &json!({"handler": integration}));
    for answer in answers {
        let flow = step["flow_id"].as_str().unwrap_or_else(|| panic!("{step}"));
        step = home.send(Method::POST, &format!("/api/config/config_entries/flow/{flow}"), answer);
    }
    let entry = step["result"]["entry_id"].as_str().unwrap_or_else(|| panic!("{step}"));
    eventually("the helper exists", || !home.state(entity).is_null());
    Added(home, format!("/api/config/config_entries/entry/{entry}"))
}

fn open_garage() -> Value {
    json!({"action": "cover.open_cover", "entity_id": "cover.garage_door"})
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn an_automation_that_listens_for_any_script_is_followed() {
    let home = Home::new();
    home.configure(BLOCKED);
    let trigger = json!({"trigger": "event", "event_type": "script_started"});
    let _automation = add_automation(&home, "on_any_script", json!({"triggers": trigger, "actions": open_garage()}));
    home.refused("ha-ctl on script.workbench_on --force", 4).says("automation.on_any_script -> cover.garage_door");
    home.ok("ha-ctl toggle input_boolean.holiday_mode");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_template_about_the_trigger_is_worked_out() {
    let home = Home::new();
    home.configure(BLOCKED);
    let _filtered = add_automation(
        &home,
        "on_any_person",
        json!({
            "triggers": {"trigger": "event", "event_type": "state_changed"},
            "conditions": "{{ trigger.event.data.entity_id.startswith('person.') }}",
            "actions": open_garage(),
        }),
    );
    let _reset = add_automation(
        &home,
        "reset_chime",
        json!({
            "triggers": {"trigger": "state", "entity_id": "input_button.chime"},
            "actions": {"action": "homeassistant.turn_off", "target": {"entity_id": "{{ trigger.entity_id }}"}},
        }),
    );
    home.ok("ha-ctl on input_button.chime");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn helpers_made_in_the_app_are_read() {
    let home = Home::new();
    home.configure(BLOCKED);
    let thermostat = json!({
        "name": "Greenhouse", "ac_mode": false, "heater": "switch.coffee_maker",
        "target_sensor": "sensor.outside_temperature", "cold_tolerance": 0.3, "hot_tolerance": 0.3,
    });
    let _thermostat = add_helper(&home, "generic_thermostat", &[thermostat, json!({})], "climate.greenhouse");
    home.refused("ha-ctl set climate.greenhouse temperature=25 mode=heat --force", 4).says("switch.coffee_maker");

    let switch = json!({"name": "Visitors", "turn_on": [open_garage()], "turn_off": []});
    let _switch = add_helper(&home, "template", &[json!({"next_step_id": "switch"}), switch], "switch.visitors");
    home.refused("ha-ctl on switch.visitors --force", 4).says("switch.visitors -> cover.garage_door");

    let sensor = json!({"name": "Away", "state": "{{ is_state('input_boolean.holiday_mode', 'unknown') }}"});
    let _sensor =
        add_helper(&home, "template", &[json!({"next_step_id": "binary_sensor"}), sensor], "binary_sensor.away");
    let trigger = json!({"trigger": "state", "entity_id": "binary_sensor.away", "to": "on"});
    let _automation = add_automation(&home, "when_away", json!({"triggers": trigger, "actions": open_garage()}));
    home.refused("ha-ctl toggle input_boolean.holiday_mode", 4).says("binary_sensor.away");
    home.ok("ha-ctl on input_button.chime");

    let mut resident = Home::new();
    resident.as_resident().configure(BLOCKED);
    resident.refused("ha-ctl on switch.visitors --force", 4).says("admin's token");
    resident.refused("ha-ctl set climate.greenhouse temperature=25 --force", 4).says("admin's token");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn what_opens_an_entrance_without_a_lock_needs_confirmation() {
    let home = StandIns::add(json!([
        {"id": "button.lobby_a", "platform": "ring", "translation_key": "open_door", "device": "Lobby"},
        {"id": "button.station_a", "platform": "doorbird", "device": "Station"},
        {"id": "button.station_b", "platform": "doorbird", "translation_key": "ir", "device": "Station"},
        {"id": "switch.zone_a", "platform": "risco", "translation_key": "bypassed", "device": "Zone"},
        {"id": "switch.barn_a", "platform": "esphome", "device": "Barn"},
        {"id": "binary_sensor.barn_b", "platform": "esphome", "device": "Barn", "device_class": "garage_door"},
        {"id": "switch.shelly_a", "platform": "shelly", "device": "Driveway Gate"},
        {"id": "remote.blaster", "platform": "broadlink", "device": "Blaster"},
    ]));
    let radio = "call remote.send_command entity_id=remote.blaster command=one";
    for line in [
        "on button.lobby_a",
        "on button.station_a",
        "on switch.zone_a",
        "on switch.barn_a",
        "on switch.shelly_a",
        radio,
    ] {
        home.refused(&format!("ha-ctl {line}"), 3);
    }
    home.ok("ha-ctl on button.station_b");
    home.ok("ha-ctl on button.lobby_a --force");
    assert_eq!(home.hardware("button.lobby_a")["commands"].as_array().unwrap().len(), 1);
}
