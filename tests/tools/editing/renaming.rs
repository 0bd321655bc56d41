//! `refs` and `rename`.

use serde_json::{Value, json};

use super::workshop::Workshop;
use crate::support::{Fault, eventually};

const OLD: &str = "input_boolean.et_old";
const NEW: &str = "input_boolean.et_new";

/// A helper that an automation's template, a script's data, a scene and a dashboard name.
fn furnish(shop: &Workshop) {
    shop.add_boolean("et_old");
    let template = "{{ states.input_boolean.et_old.state == 'on' and is_state('input_boolean.et_old_2', 'on') }}";
    let trigger = json!({"trigger": "template", "value_template": template});
    shop.store("automation", "et_a", json!({"alias": "et_a", "triggers": trigger, "actions": []}));
    shop.store("script", "et_s", json!({"sequence": [{"action": "scene.apply", "data": {"entities": {OLD: "on"}}}]}));
    shop.store("scene", "et_c", json!({"name": "et_c", "entities": {OLD: "on"}}));
    shop.ask("lovelace/dashboards/create", json!({"url_path": "et-board", "title": "Board"}));
    shop.ask(
        "lovelace/config/save",
        json!({"url_path": "et-board", "config": {"views": [{"cards": [{"entity": OLD}]}]}}),
    );
}

fn documents(shop: &Workshop) -> String {
    let dashboard = shop.ask("lovelace/config", json!({"url_path": "et-board"}));
    json!([shop.stored("automation", "et_a"), shop.stored("script", "et_s"), shop.stored("scene", "et_c"), dashboard])
        .to_string()
}

fn references(shop: &Workshop, entity: &str) -> Vec<String> {
    let found = shop.ok(&format!("ha-ctl refs {entity} --json")).json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    found.as_array().unwrap().iter().map(|it| format!("{} {}", text(&it["kind"]), text(&it["id"]))).collect()
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn every_reference_follows_a_rename_and_its_undo() {
    let shop = Workshop::new();
    furnish(&shop);
    let state = json!({"name": "et_mirror", "state": format!("{{{{ states('{OLD}') }}}}")});
    shop.add_helper("template", &[json!({"next_step_id": "sensor"}), state], "sensor.et_mirror");
    shop.ok(&format!("routine-ctl create-routine night --steps '[{{\"type\": \"ha\", \"cmd\": \"off {OLD}\"}}]'"));
    let job = shop.ok(&format!("schedule-ctl add --every 'day at 3am' --json -- ha-ctl off {OLD}")).json()["id"].take();
    let settings = format!("[safety]\n# Mine.\nblocked_entities = [\"{OLD}\"]\n");
    shop.configure(&settings);
    let expected = [
        "automation automation.et_a",
        "dashboard et-board",
        "helper sensor.et_mirror",
        "scene scene.et_c",
        "script script.et_s",
        "routine night",
        &format!("job {}", job.as_str().unwrap()),
        "settings config.toml",
    ];
    assert_eq!(references(&shop, OLD), expected);
    let before = documents(&shop);

    shop.refused(&format!("ha-ctl rename {OLD} et_new --dry-run --force"), 0)
        .prints(&format!("+      - entity: {NEW}"));
    shop.refused(&format!("ha-ctl rename {OLD} {NEW}"), 3);
    shop.refused(&format!("ha-ctl rename {OLD} input_boolean.guest_mode"), 2).says("taken");
    shop.refused(&format!("ha-ctl rename {OLD} light.et_new"), 2).says("domain");
    shop.ok(&format!("ha-ctl rename {OLD} {NEW} --force")).says("template sensors");
    assert_eq!(references(&shop, NEW), expected);
    assert_eq!(documents(&shop), before.replace("et_old", "et_new").replace("et_new_2", "et_old_2"));
    assert_eq!(shop.read(kit::settings::OWN_FILE), settings.replace(OLD, NEW));
    shop.refused(&format!("ha-ctl on {NEW} --force"), 4);
    shop.refused(&format!("ha-ctl refs {OLD}"), 5);

    shop.ok("ha-ctl undo --force");
    assert_eq!((references(&shop, OLD), documents(&shop)), (expected.map(String::from).into(), before));
    assert_eq!(shop.read(kit::settings::OWN_FILE), settings);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn helpers_and_energy_settings_follow_a_sensor() {
    let shop = Workshop::new();
    let sensor = json!({"name": "et_source", "state": "{{ 4 }}"});
    shop.add_helper("template", &[json!({"next_step_id": "sensor"}), sensor], "sensor.et_source");
    let group = json!({"name": "et_group", "entities": ["sensor.et_source"], "type": "max", "hide_members": false});
    shop.add_helper("group", &[json!({"next_step_id": "sensor"}), group], "sensor.et_group");
    let lowest = json!({"name": "et_lowest", "entity_ids": ["sensor.et_source"], "type": "min", "round_digits": 1});
    shop.add_helper("min_max", &[lowest], "sensor.et_lowest");
    let threshold = json!({"name": "et_high", "entity_id": "sensor.et_source", "upper": 3, "hysteresis": 0});
    shop.add_helper("threshold", &[threshold], "binary_sensor.et_high");
    shop.ask("energy/save_prefs", json!({"device_consumption": [{"stat_consumption": "sensor.et_source"}]}));

    shop.ok("ha-ctl rename sensor.et_source et_target");
    let expected =
        ["energy energy", "group sensor.et_group", "helper binary_sensor.et_high", "helper sensor.et_lowest"];
    eventually("the helpers have reloaded", || references(&shop, "sensor.et_target") == expected);
    eventually("they read the new id", || {
        shop.state("sensor.et_group") == "4.0" && shop.state("sensor.et_lowest") == "4.0"
    });
    shop.ask("energy/save_prefs", json!({"device_consumption": []}));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_reference_that_cannot_be_rewritten_stops_the_rename() {
    let shop = Workshop::new();
    shop.refused("ha-ctl rename light.porch light.et_porch --force", 1).says("group.entrance").says("light.all_lights");
    shop.refused("ha-ctl rename lock.poorly_installed_door lock.et_door --force", 1).says("no unique id");

    furnish(&shop);
    let before = documents(&shop);
    // The server refuses to store this one again, after the entity and the first automation have been changed.
    let invalid = json!({"id": "et_z", "alias": "et_z", "triggers": {"trigger": "state", "entity_id": OLD, "too": 1}, "actions": []});
    shop.edit_file("automations.yaml", |old| format!("{old}\n- {invalid}"));
    shop.run(&format!("ha-ctl rename {OLD} {NEW}")).exits(2).says("automation.et_z").says("Nothing was changed");
    assert_eq!((documents(&shop), shop.state(OLD)), (before, json!("off")));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_rename_that_is_killed_is_taken_back_or_finished() {
    let mut shop = Workshop::new();
    shop.home.set("HOMEAI_DIRECT", "1");
    furnish(&shop);
    shop.configure(&format!("[safety]\nblocked_entities = [\"{OLD}\"]"));
    let (before, line) = (documents(&shop), format!("ha-ctl rename {OLD} {NEW} --force"));
    let kill_half_way = || {
        shop.tap.break_after_a_write(Fault::Silence);
        let mut rename = shop.command(&line).spawn().unwrap();
        eventually("the entity has its new id", || !shop.state(NEW).is_null());
        rename.kill().unwrap();
        rename.wait().unwrap();
        shop.tap.break_after_a_write(Fault::None);
        shop.refused(&format!("ha-ctl on {NEW} --force"), 4);
        shop.ok("ha-ctl audit --limit 1").prints("interrupted_edit");
    };
    kill_half_way();
    shop.ok("ha-ctl undo --force");
    assert_eq!((documents(&shop), shop.state(OLD)), (before, json!("off")));

    kill_half_way();
    shop.ok(&line).says("cut short");
    assert_eq!(references(&shop, NEW).len(), 5);
    assert!(
        !shop.ok("ha-ctl audit").stdout.contains("interrupted_edit")
            && !shop.read(kit::settings::OWN_FILE).contains(OLD)
    );
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_dashboard_in_yaml_is_searched_and_stops_a_rename() {
    let shop = Workshop::new();
    let entity = shop.add_boolean("et_tile");
    shop.edit_file("yaml-board.yaml", |_| json!({"views": [{"cards": [{"entity": entity}]}]}).to_string());
    shop.ok(&format!("ha-ctl refs {entity}")).prints("dashboard\tyaml-board\t");
    shop.refused(&format!("ha-ctl rename {entity} et_other"), 1).says("yaml-board (it is defined in YAML");
    assert!(!shop.state(&entity).is_null());
}
