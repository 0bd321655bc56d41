//! Saving and deleting, against the real server's editor and its traps.

use serde_json::json;

use super::workshop::Workshop;

const LAMP: &str = "id: et_lamp\nalias: et_lamp\n\
                    triggers: [{trigger: state, entity_id: input_boolean.holiday_mode, to: 'on'}]\n\
                    actions: [{action: light.turn_on, entity_id: light.workbench}]\n";

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_save_is_loaded_when_it_ends_and_each_step_can_be_undone() {
    let shop = Workshop::new();
    let loaded = || shop.ask("automation/config", json!({"entity_id": "automation.et_lamp"}))["config"].take();
    shop.save(LAMP, "").exits(0).prints("+alias: et_lamp").prints("automation.et_lamp\tchanged\tcreated");
    let first = loaded();

    let pasted = "\u{feff}- id: et_lamp\r\n  alias: et_lamp\r\n  trigger:\r\n  - platform: state\r\n    to: on\r\n    \
                  entity_id: input_boolean.holiday_mode\r\n  action: [{service: light.turn_on, entity_id: light.workbench}]\r\n";
    shop.refused(&shop.save_line(pasted, ""), 0).prints("unchanged");
    let shown = shop.ok("automation-ctl show et_lamp").stdout;
    shop.refused(&shop.save_line(&shown, ""), 0).prints("unchanged");
    shop.refused(&shop.save_line(&shop.ok("automation-ctl show et_lamp --json").stdout, ""), 0);

    // One file may be edited and saved again and again.
    shop.turn("off", &["automation.et_lamp"]);
    shop.save(&shown.replace("turn_on", "toggle"), "").exits(0).prints("-  - action: light.turn_on").says("stays so");
    shop.save(&shown.replace("turn_on", "turn_off"), "").exits(0);
    assert_eq!(
        (loaded()["actions"][0]["action"].take(), shop.state("automation.et_lamp")),
        (json!("light.turn_off"), json!("off"))
    );

    shop.ok("automation-ctl delete et_lamp");
    assert!(shop.state("automation.et_lamp").is_null());
    for _ in 0..3 {
        shop.ok("ha-ctl undo");
    }
    assert_eq!(loaded(), first);
    shop.turn("on", &["automation.et_lamp"]);
    shop.ok("ha-ctl undo").prints("deleted");
    assert!(shop.state("automation.et_lamp").is_null());
    shop.ok("ha-ctl log").prints("automation-ctl delete et_lamp");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_change_by_somebody_else_is_never_overwritten() {
    let shop = Workshop::new();
    shop.save(LAMP, "").exits(0);
    let shown = shop.ok("automation-ctl show et_lamp").stdout;
    let mut theirs = shop.stored("automation", "et_lamp");
    theirs["description"] = "theirs".into();
    shop.store("automation", "et_lamp", theirs.clone());
    for text in [shown.as_str(), LAMP] {
        shop.refused(&shop.save_line(&text.replace("turn_on", "toggle"), "--force"), 1)
            .says("changed since it was shown");
    }
    shop.refused("ha-ctl undo", 1).says("has been changed since");
    assert_eq!(shop.stored("automation", "et_lamp"), theirs);
    shop.refused(&shop.save_line(&LAMP.replace("id: et_lamp", "").replace("et_lamp", "Guest Arrives"), ""), 3);
    shop.refused(&shop.save_line(&LAMP.replace("id: et_lamp", "").replace("et_lamp", "Holiday Glow!"), "--dry-run"), 0)
        .prints("+id: holiday_glow_2");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn what_the_server_accepts_but_cannot_run_is_taken_back() {
    let shop = Workshop::new();
    shop.save(LAMP, "").exits(0);
    let before = shop.stored("automation", "et_lamp");
    shop.set_state("calendar.et_ghost", "off", json!({}));
    let unbuilt = format!(
        "{LAMP}conditions: [{{condition: sun, after: sunset, enabled: \"{{{{ is_state('sun.sun', 'x') }}}}\"}}]"
    );
    let unattached = LAMP.replace(
        "trigger: state, entity_id: input_boolean.holiday_mode, to: 'on'",
        "trigger: calendar, entity_id: calendar.et_ghost",
    );
    for (text, said) in
        [(unbuilt, "could not load"), (unattached, "could never fire"), (format!("{LAMP}max: many"), "refused")]
    {
        shop.save(&text, "").exits(2).says(said).says("Nothing was changed");
        assert_eq!(
            (shop.stored("automation", "et_lamp"), shop.state("automation.et_lamp")),
            (before.clone(), json!("on"))
        );
    }
    shop.refused(&shop.save_line(&LAMP.replace("to:", "too:"), ""), 2).says("line 3").says("did you mean: to");

    shop.edit_file("configuration.yaml", |old| {
        old.replace("script: !include scripts.yaml", "script: !include et.yaml\n")
    });
    std::fs::copy(shop.path_of("scripts.yaml"), shop.path_of("et.yaml")).unwrap();
    shop.save("et_new: {sequence: [{delay: 1}]}", "").exits(1).says("script: !include scripts.yaml");
    assert_eq!(shop.stored("script", "et_new")["message"], "Resource not found");
    shop.ok("ha-ctl undo").prints("automation.et_lamp\tchanged\tdeleted");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_package_and_a_secret_are_refused_and_never_shown() {
    let shop = Workshop::new();
    shop.edit_file("secrets.yaml", |_| "word: s3cret".into());
    shop.set_state("sensor.et_word", "other", json!({}));
    let item = "{id: et_lamp, alias: et_lamp, triggers: {trigger: event, event_type: et_go}, \
                conditions: {condition: state, entity_id: sensor.et_word, state: !secret word}, actions: []}";
    shop.edit_file("configuration.yaml", |old| format!("{old}\nautomation extra: [{item}]"));
    shop.ask("fire_event", json!({"event_type": "et_go"}));
    for line in
        [shop.save_line(LAMP, "--force"), "automation-ctl show et_lamp".into(), "automation-ctl delete et_lamp".into()]
    {
        shop.refused(&line, 1).says("in a package");
    }
    shop.ok("automation-ctl why-not et_lamp").prints("sensor.et_word was other");
    shop.refused("ha-ctl refs sensor.et_word", 0).prints("automation.et_lamp");
    for line in [
        "automation-ctl traces et_lamp",
        "automation-ctl why-not et_lamp",
        "automation-ctl backtest et_lamp",
        "ha-ctl audit",
    ] {
        assert!(!format!("{:?}", shop.ok(&format!("{line} --json"))).contains("s3cret"), "{line}");
    }

    shop.edit_file("automations.yaml", |_| format!("- {}", item.replace("et_lamp", "et_other")));
    for line in [shop.save_line(&LAMP.replace("et_lamp", "et_new"), ""), "automation-ctl show et_other".into()] {
        shop.refused(&line, 1).says("!secret");
    }
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_code_is_kept_without_being_shown_or_logged() {
    let shop = Workshop::new();
    let text = "et_arm: {sequence: [{action: alarm_control_panel.alarm_arm_away, entity_id: alarm_control_panel.security, data: {code: '471147'}}]}";
    let saved = shop.run(&format!("automation-ctl save --yaml \"{text}\" --force")).exits(0);
    let shown = shop.ok("automation-ctl show et_arm");
    shop.save(&shown.stdout.replace("arm_away", "arm_home"), "--force").exits(0);
    assert_eq!(shop.stored("script", "et_arm")["sequence"][0]["data"]["code"], "471147");
    assert!(
        ![saved.stdout, saved.stderr, shown.stdout, shop.read("homeai-data/actions.log")].concat().contains("471147")
    );
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_renamed_script_and_an_instance_of_a_blueprint_are_saved_too() {
    let shop = Workshop::new();
    shop.save("alias: et_chime\nsequence: [{delay: 1}]", "").exits(0);
    shop.ask(
        "config/entity_registry/update",
        json!({"entity_id": "script.et_chime", "new_entity_id": "script.et_bell"}),
    );
    let shown = shop.ok("automation-ctl show et_chime").prints("et_chime:\n").stdout;
    shop.save(&shown.replace("delay: 1", "delay: 2"), "").exits(0).prints("script.et_bell\tchanged");

    let blueprint = "blueprint: {name: et, domain: automation, input: {device: {}}}\n\
                     triggers: {trigger: time, at: '03:00'}\nactions: {action: homeassistant.toggle, entity_id: !input device}";
    shop.ask(
        "blueprint/save",
        json!({"domain": "automation", "path": "et.yaml", "yaml": blueprint, "allow_override": true}),
    );
    let instance = |input: &str| format!("alias: et_instance\nuse_blueprint: {{path: et.yaml, input: {{{input}}}}}");
    shop.refused(&shop.save_line(&instance(""), ""), 2).says("device");
    shop.refused(&shop.save_line(&instance("devise: light.porch"), ""), 2).says("did you mean: device");
    shop.refused(&shop.save_line(&instance("device: cover.garage_door"), ""), 3).says("cover.garage_door");
    shop.save(&instance("device: light.workbench"), "").exits(0);
    shop.save(&instance("device: light.porch"), "").exits(0);
    let shown = shop.ok("automation-ctl show et_instance").prints("use_blueprint:").stdout;
    shop.refused(&shop.save_line(&shown, ""), 0).prints("unchanged");
    shop.ok("ha-ctl refs light.porch").prints("automation\tautomation.et_instance");
}
