//! Entrances, groups, thermostats and `stop`, as far as the demo house can show them.

use std::time::Duration;

use demo_house::House;
use serde_json::json;

use crate::support::{Home, eventually};

/// A home whose devices never finish a move.
fn home_with_slow_devices() -> Home {
    Home::with_house(House::for_tests().with_device_delay(Duration::from_secs(600)))
}

#[test]
fn an_entrance_that_is_as_asked_gets_no_command_by_any_route() {
    let house = json!({
        "areas": [{"area_id": "yard", "name": "Yard"}],
        "entities": [
            {"entity_id": "cover.gate", "name": "Gate", "area_id": "yard", "device_class": "gate", "state": "closed",
                "attributes": {"supported_features": 15, "current_position": 0}},
            {"entity_id": "cover.door", "name": "Door", "state": "open", "attributes": {"supported_features": 3}},
            {"entity_id": "cover.blind", "name": "Blind", "device_class": "blind", "state": "closed",
                "attributes": {"supported_features": 3}},
            {"entity_id": "cover.both", "name": "Both", "platform": "group",
                "attributes": {"entity_id": ["cover.gate", "cover.door"]}},
        ],
    });
    let home = Home::with_house(House::from_json(&house.to_string()).unwrap().with_device_delay(Duration::ZERO));
    for line in [
        "close cover.gate",
        "off gate --no-wait",
        "set cover.gate position=0",
        "call cover.close_cover area_id=yard",
        r#"call scene.apply 'entities={"cover.gate": "closed"}'"#,
    ] {
        assert_eq!(home.refused(&format!("ha-ctl {line} --force"), 0).outcomes(), ["cover.gate unchanged"], "{line}");
    }
    home.refused("ha-ctl close cover.gate", 3);
    let plan = home.refused("ha-ctl close cover.gate --force --dry-run", 0).prints("already so\tcover.gate");
    assert!(!plan.stdout.contains("would send"), "{plan:?}");

    assert_eq!(home.ok("ha-ctl close cover.both --force").outcomes(), ["cover.door changed", "cover.gate unchanged"]);
    home.ok("ha-ctl close cover.blind");
    let targets: Vec<_> = home.tap.take().writes.iter().map(|write| write["target"]["entity_id"].clone()).collect();
    assert_eq!(targets, [json!(["cover.door"]), json!(["cover.blind"])]);

    home.configure("[safety]\nblocked_entities = ['cover.both']");
    home.refused("ha-ctl close cover.both --force", 4);
}

#[test]
fn a_moving_cover_is_stopped_under_the_guard() {
    let home = home_with_slow_devices();
    home.ok("ha-ctl open 'hall window' --force").prints("moving");
    home.refused("ha-ctl open 'hall window' --force", 0).prints("moving");
    home.refused("ha-ctl stop 'hall window'", 3);
    home.ok("ha-ctl stop 'hall window' --force").prints("opening\topen\tchanged");
}

#[test]
fn stop_picks_each_domains_service() {
    let home = Home::new();
    for (target, service) in [
        ("cover.hall_window", "cover.stop_cover"),
        ("cover.pergola_roof", "cover.stop_cover_tilt"),
        ("media_player.walkman", "media_player.media_stop"),
        ("script.slow", "script.turn_off"),
    ] {
        home.refused(&format!("ha-ctl stop {target} --force --dry-run"), 0).prints(&format!("{service} {target}"));
    }
    home.refused("ha-ctl stop light.porch", 2).says("does not support `stop`");
}

#[test]
fn a_lock_that_has_not_arrived_is_unconfirmed() {
    let home = home_with_slow_devices();
    let ran = home.run("ha-ctl unlock lock.front_door --force --timeout 0.3");
    ran.exits(7).prints("unconfirmed").says("ha-ctl wait lock.front_door unlocked");
}

#[test]
fn a_connection_that_breaks_during_a_move_leaves_it_unconfirmed() {
    let home = home_with_slow_devices();
    for (verb, entity, state) in [("unlock", "lock.front_door", "unlocking"), ("open", "cover.hall_window", "opening")]
    {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                eventually("it moves", || home.state(entity) == state);
                home.tap.cut();
            });
            home.run(&format!("ha-ctl {verb} {entity} --force --timeout 60")).exits(7).says("connection was lost");
        });
    }
}

#[test]
fn a_step_on_a_group_steps_each_member() {
    let light = |id: &str| json!({"entity_id": id, "name": id, "state": "on", "attributes": {"supported_color_modes": ["brightness"]}});
    let house = json!({"entities": [
        light("light.dim"),
        light("light.bright"),
        {"entity_id": "light.away", "name": "Away", "state": "unavailable"},
        {"entity_id": "light.pair", "name": "Pair", "platform": "group",
            "attributes": {"entity_id": ["light.dim", "light.bright", "light.away"]}},
    ]});
    let home = Home::with_house(House::from_json(&house.to_string()).unwrap());
    home.ok("ha-ctl set light.dim 20%");
    home.ok("ha-ctl set light.bright 80%");
    for (line, dim, bright) in [("set light.pair brightness_pct=+10", 30, 90), ("set light.pair -20", 10, 70)] {
        home.ok(&format!("ha-ctl {line}"))
            .prints(&format!("light.dim\ton\ton\tchanged\tbrightness_pct {dim}"))
            .prints(&format!("light.bright\ton\ton\tchanged\tbrightness_pct {bright}"))
            .prints("skipped\tunavailable");
    }
}

#[test]
fn one_end_of_a_range_is_set_alone() {
    let home = Home::new();
    let range = || ["low", "high"].map(|end| home.attribute("climate.ecobee", &format!("target_temp_{end}")).as_f64());
    home.ok("ha-ctl set climate.ecobee low=21 high=24");
    home.ok("ha-ctl set climate.ecobee low=19");
    assert_eq!(range(), [Some(19.0), Some(24.0)]);
    home.ok("ha-ctl set climate.ecobee high=+1");
    assert_eq!(range(), [Some(19.0), Some(25.0)]);
    assert!(home.tap.take().writes.iter().all(|write| write["service_data"].as_object().unwrap().len() == 2));
    home.refused("ha-ctl set climate.ecobee low=26", 2).says("26 to 25");
}

#[test]
fn a_temperature_for_a_thermostat_that_is_off_says_so() {
    let home = Home::new();
    home.ok("ha-ctl set climate.hvac mode=off");
    home.ok("ha-ctl set climate.hvac temperature=20").says("climate.hvac is off");
    assert_eq!(home.ok("ha-ctl set climate.hvac temperature=21 mode=cool").stderr, "");
}

#[test]
fn a_level_for_a_place_is_for_its_lights() {
    let home = Home::new();
    for verb in ["on", "set"] {
        let plan = home.refused(&format!("ha-ctl {verb} 'living room' 30% --dry-run --json"), 0).json();
        let calls = plan["plan"]["calls"].as_array().unwrap();
        assert!(calls.iter().all(|call| call["service"] == "light.turn_on"), "{plan}");
        assert_eq!(calls[0]["data"], json!({"brightness_pct": 30}));
    }
}

#[test]
fn a_service_in_other_words_is_suggested() {
    Home::new().refused("ha-ctl call light.switch_on entity_id=light.porch", 5).says("light.turn_on");
}
