use serde_json::{Value, json};

use crate::support::Home;

/// Ways to reach a lock or the garage door that the guard can see to the end.
const ROUTES: &[&str] = &[
    "unlock lock.front_door",
    "off 'main entrance'",
    "open 'car door'",
    // Spellings.
    "call LOCK/Unlock 'entity_id= LOCK.Front_Door '",
    "call lock.unlock 'entity_id=lock.kitchen_door, lock.front_door'",
    r#"call lock.unlock 'entity_id=["lock.kitchen_door", "lock.front_door"]'"#,
    r#"call lock.unlock --json '{"entity_id": "lock.kitchen_door", "entity_id": "lock.front_door"}'"#,
    r#"call lock.unlock --json '{"entity_id": "lock.kitchen_door", "target": {"entity_id": "lock.front_door"}}'"#,
    // Wide targets.
    "call lock.unlock entity_id=ALL",
    "call lock.unlock area_id=hallway",
    "call lock.unlock entity_id=lock.kitchen_door floor_id=ground_floor",
    "call cover.open_cover label_id=security",
    "call lock.unlock label_id=outbuilding",
    // Generic services.
    "call homeassistant.toggle entity_id=cover.garage_door",
    "call homeassistant.toggle area_id=garage",
    "call homeassistant.turn_on entity_id=scene.welcome_home",
    // Groups.
    "call lock.unlock entity_id=group.entrance",
    "unlock group.outer",
    "unlock lock.all_locks",
    "unlock lock.every_lock",
    "call group.set object_id=mine entities=light.porch,lock.front_door",
    // Scenes.
    "on 'welcome home'",
    r#"call scene.apply 'entities={"LOCK.Front_Door": "unlocked"}'"#,
    r#"call scene.create scene_id=mine 'entities={"lock.front_door": "unlocked"}'"#,
    "call scene.create scene_id=mine snapshot_entities=lock.front_door",
    // Scripts and automations.
    "on script.leave_for_work",
    "toggle script.leave_for_work",
    "call script.leave_for_work",
    "call homeassistant.turn_on entity_id=script.air_the_garage",
    "call script.open_sesame",
    "on script.by_scene",
    "on script.by_registry_id",
    "on script.by_device_action",
    "on script.unlock_everything",
    "call automation.trigger entity_id=automation.guest_arrives",
    "call automation.trigger entity_id=automation.cleaner_arrives",
    "on input_boolean.guest_mode",
    // Others.
    "on button.side_door_unlatch",
    "call conversation.process 'text=open the garage door'",
];

/// Those whose end only an admin can see.
const ROUTES_FOR_ADMINS: &[&str] = &[
    "on script.good_morning",
    "call script.let_in door=front_door",
    "on script.deeply_nested",
    "toggle input_boolean.delivery_mode",
];

const BLOCKED: &str = "[safety]\nblocked_entities = ['lock.front_door', 'lock.side_door', 'cover.garage_door']";

#[test]
fn every_route_to_something_critical_needs_confirmation() {
    let mut home = Home::new();
    for _ in ["admin", "resident"] {
        for route in ROUTES.iter().chain(ROUTES_FOR_ADMINS).chain(&[
            "on button.buzz_in",
            "off switch.side_door_auto_lock",
            "on switch.gate_relay",
        ]) {
            home.refused(&format!("ha-ctl {route}"), 3).says("ask the user").says("--force");
        }
        home.as_resident();
    }
}

#[test]
fn no_route_reaches_a_blocked_entity_even_by_force() {
    let mut home = Home::new();
    for level in [0, 3] {
        home.configure(&format!("{BLOCKED}\nlevel = {level}"));
        for route in ROUTES.iter().chain(ROUTES_FOR_ADMINS) {
            home.refused(&format!("ha-ctl {route} --force"), 4).says("block list");
        }
    }
    for route in ROUTES.iter().chain(ROUTES_FOR_ADMINS) {
        home.as_resident().refused(&format!("ha-ctl {route} --force"), 4);
    }
}

#[test]
fn steps_that_the_token_may_not_read_are_blocked_unless_the_owner_vouches() {
    let mut home = Home::new();
    home.as_resident().configure(BLOCKED);
    home.refused("ha-ctl on script.workbench_on --force", 4).says("admin's token").says("trusted_entities");
    home.ok("ha-ctl on scene.movie_mode");
    home.configure(&format!("{BLOCKED}\ntrusted_entities = ['script.*']"));
    home.ok("ha-ctl on script.workbench_on");
    home.refused("ha-ctl on script.leave_for_work", 4).says("cover.garage_door");
}

#[test]
fn a_blocked_switch_is_not_reached_by_its_group_place_device_or_disguise() {
    let home = Home::new();
    home.configure("[safety]\nblocked_entities = ['switch.main_*', 'switch.pond_pump', 'switch.side_door_auto_lock']");
    let device = home.device_of("switch.side_door_auto_lock");
    for route in [
        "off switch.utility_switches",
        "call homeassistant.turn_off area_id=garage",
        "call switch.turn_off label_id=critical",
        &format!("call switch.turn_off device_id={device}"),
        "on light.pond_pump",
    ] {
        home.refused(&format!("ha-ctl {route} --force"), 4);
    }
    let others = r#"ha-ctl call switch.turn_off entity_id=switch.utility_switches 'exclude={"entity_id": "switch.main_breaker"}'"#;
    assert_eq!(home.ok(others).column(0), ["switch.coffee_maker"]);
}

#[test]
fn a_refusal_names_the_chain_and_the_command() {
    let home = Home::new();
    home.refused("moltbot-ha on 'good morning'", 5);
    home.refused("moltbot-ha on script.good_morning", 3)
        .says("script.good_morning -> script.leave_for_work -> cover.garage_door")
        .says("moltbot-ha on script.good_morning --force");
    for abbreviation in ["-f", "--forc", "--force=true"] {
        home.refused(&format!("ha-ctl unlock lock.front_door {abbreviation}"), 2);
    }
}

#[test]
fn harmless_things_need_no_confirmation() {
    let home = Home::new();
    home.configure(BLOCKED);
    for line in [
        "off 'hallway lights'",
        "call light.turn_off area_id=hallway",
        "call homeassistant.turn_off area_id=workshop 'exclude={\"entity_id\": \"switch.side_door_auto_lock\"}'",
        "off group.entrance",
        "on scene.movie_mode",
        "on script.workbench_on",
        "toggle input_boolean.holiday_mode",
        "off input_boolean.guest_mode",
        "off automation.cleaner_arrives",
        "close cover.all_blinds",
        "call persistent_notification.create message=hello",
    ] {
        home.ok(&format!("ha-ctl {line}"));
    }
}

#[test]
fn what_cannot_be_seen_into_needs_confirmation() {
    let home = Home::new();
    home.refused("ha-ctl call scene.reload", 3).says("cannot be seen into");
    home.refused("ha-ctl on button.buzz_in", 3).says("template");
}

#[test]
fn a_corrected_name_never_moves_anything_critical() {
    let home = Home::new();
    home.refused("ha-ctl unlock 'kitchin door' --force", 5).says("run: ha-ctl unlock lock.kitchen_door\n");
    assert_eq!(home.ok("ha-ctl on 'reeding light'").column(0), ["light.bed_light"]);
}

#[test]
fn levels_and_lists() {
    let home = Home::new();
    home.configure("[safety]\nlevel = 2");
    home.refused("ha-ctl on light.porch", 3);
    home.configure("[safety]\nlevel = 1");
    home.ok("ha-ctl lock lock.side_door");
    home.configure("[safety]\ncritical_domains = ['cover']\ncritical_entities = ['switch.coffee_*']");
    home.ok("ha-ctl lock lock.side_door");
    home.refused("ha-ctl open cover.bedroom_blinds", 3);
    home.refused("ha-ctl on espresso", 3);
    home.configure("[safety]\ntrusted_entities = ['lock.side_door']");
    home.ok("ha-ctl lock lock.side_door");

    home.configure("[safety]\nallowed_entities = ['light.bed*', 'scene.*']");
    home.ok("ha-ctl call light.turn_off area_id=bedroom");
    home.ok("ha-ctl on scene.movie_mode");
    home.refused("ha-ctl call light.turn_off floor_id=upstairs --force", 4).says("allow list");
    home.refused("ha-ctl off light.all_lights --force", 4);
}

#[test]
fn a_resident_never_causes_a_failed_login() {
    let mut home = Home::new();
    home.as_resident();
    for line in [
        "test",
        "list --area study",
        "areas",
        "services",
        "on 'reading light'",
        "on scene.movie_mode",
        "on scene.movie_mode",
    ] {
        home.ok(&format!("ha-ctl {line}"));
    }
    home.run("ha-ctl on script.workbench_on").exits(3).says("admin");
    home.ok("ha-ctl on script.workbench_on --force");
    home.run("ha-ctl call scene.reload --force").exits(1).says("admin");
    assert_eq!(home.tap.take().failed_logins, 0);
}

#[test]
fn a_dry_run_shows_the_plan_and_leaves_no_trace() {
    let home = Home::new();
    home.refused("ha-ctl on 'bedroom lights' brightness=50% --dry-run", 0)
        .prints("light.turn_on light.bed_light, light.bedroom_lamp");
    let plan = home.refused("ha-ctl on scene.welcome_home --dry-run --force --json", 0).json();
    assert_eq!(
        plan["plan"]["calls"],
        json!([{"service": "scene.turn_on", "entities": ["scene.welcome_home"], "data": {}}])
    );
    home.refused("ha-ctl on scene.welcome_home --dry-run", 3).prints("critical\tscene.welcome_home -> lock.front_door");
    assert!(!home.path("homeai-data/actions.log").exists());
}

#[test]
fn every_write_and_refusal_is_a_line_of_the_log() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    home.ok("ha-ctl on porch");
    home.run("ha-ctl lock lock.side_door").exits(3);
    home.ok("ha-ctl lock lock.side_door --force");
    let lines: Vec<Value> =
        home.read("homeai-data/actions.log").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        lines.iter().map(|line| line["event"].clone()).collect::<Vec<_>>(),
        ["write", "refused", "confirmed", "write"]
    );
    assert_eq!(
        (&lines[0]["command"], &lines[0]["results"][0]["outcome"]),
        (&json!("ha-ctl on porch"), &json!("changed"))
    );

    home.configure("[logging]\npath = '~/homeai-data/actions.log/below-a-file'");
    home.refused("ha-ctl off porch", 1).says("action log");
}

#[test]
fn disabling_what_looks_after_a_lock_needs_confirmation() {
    let home = Home::new();
    home.refused("ha-ctl off 'all automations'", 3).says("critical to disable");
    home.refused("ha-ctl off automation.holiday_glow --dry-run", 0);
}

#[test]
fn the_owner_can_list_what_is_restricted_and_why() {
    let home = Home::new();
    home.configure("[safety]\nblocked_entities = ['switch.main_breaker']\ntrusted_entities = ['script.by_scene']");
    let listed = home.refused("ha-ctl guard --json", 0).json();
    let row = |subject: &str| listed.as_array().unwrap().iter().find(|row| row["subject"] == subject).cloned();
    for (subject, status, why, setting) in [
        ("switch.utility_switches", "blocked", "switch.main_breaker", "blocked_entities"),
        ("input_boolean.guest_mode", "critical", "automation.guest_arrives -> lock.front_door", "trusted_entities"),
        ("button.buzz_in", "unseen", "template", "trusted_entities"),
        ("script.by_scene", "trusted", "lock.front_door", "remove it from trusted_entities"),
    ] {
        let row = row(subject).unwrap_or_else(|| panic!("{subject} is not in {listed}"));
        let says = |field: &str, text| row[field].as_str().unwrap().contains(text);
        assert!(row["status"] == status && says("why", why) && says("setting", setting), "{row}");
    }
    assert_eq!((row("light.porch"), row("input_boolean.holiday_mode")), (None, None));
}
