//! Results on devices that behave as real integrations do, checked against what their hardware did.

use serde_json::json;

use super::stand_ins::StandIns;

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_door_with_one_button_is_pulsed_only_to_move_it() {
    let home = StandIns::add(json!([
        {"id": "cover.shut", "platform": "yolink", "device_class": "garage"},
        {"id": "cover.ajar", "hardware": {"door": "open"}},
        {"id": "cover.both", "members": ["cover.shut", "cover.ajar"]},
    ]));
    for line in ["close cover.shut", "stop cover.shut", "call cover.close_cover entity_id=cover.shut"] {
        assert_eq!(home.ok(&format!("ha-ctl {line} --force")).outcomes(), ["cover.shut unchanged"]);
    }
    assert_eq!(home.ok("ha-ctl toggle cover.both --force").outcomes(), ["cover.ajar changed", "cover.shut unchanged"]);
    home.ok(r#"ha-ctl call scene.apply 'entities={"cover.both": "closed"}' --force"#);
    assert_eq!(home.hardware("cover.shut")["commands"], json!([]));
    assert_eq!(home.hardware("cover.ajar")["commands"], json!(["pulse"]));

    // The group and its member together would pulse that door twice.
    home.ok("ha-ctl open cover.both cover.shut --force");
    home.ok("ha-ctl undo --force");
    let door = home.hardware("cover.shut");
    assert_eq!((&door["door"], &door["commands"]), (&json!("closed"), &json!(["pulse", "pulse"])));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_slow_door_is_unconfirmed_with_a_way_to_wait() {
    let home = StandIns::add(json!([{"id": "cover.slow", "hardware": {"door": "open", "seconds": 60}}]));
    home.run("ha-ctl close cover.slow --force --timeout 0.5").exits(7).says("ha-ctl wait cover.slow closed");
    assert_eq!(home.hardware("cover.slow")["door"], "open");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_state_that_is_shown_before_a_refusal_is_no_success() {
    let home = StandIns::add(json!([
        {"id": "cover.barred", "kind": "refusing_door", "platform": "tailwind", "device_class": "garage"},
        {"id": "alarm_control_panel.cloud"},
    ]));
    home.run("ha-ctl open cover.barred --force").exits(1).says("disabled this door");
    // It still shows `opening`, which its integration only assumed.
    home.run("ha-ctl open cover.barred --force --timeout 0.5").exits(7);
    assert_eq!(home.hardware("cover.barred")["door"], "closed");

    let arm = "ha-ctl call alarm_control_panel.alarm_arm_away entity_id=alarm_control_panel.cloud --force";
    home.run(&format!("{arm} code=9999")).exits(1);
    assert_eq!(home.hardware("alarm_control_panel.cloud")["mode"], "disarmed");
    home.ok(&format!("{arm} code=1234")).prints("armed_away\tchanged");
    assert_eq!(home.hardware("alarm_control_panel.cloud")["mode"], "armed_away");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_lock_counts_only_once_it_has_reported() {
    let home = StandIns::add(json!([
        {"id": "lock.sound"},
        {"id": "lock.stale", "reported": {"bolt": "locked"}},
        {"id": "lock.deaf", "loses_commands": true},
        {"id": "lock.cloud", "kind": "assuming_lock", "platform": "switchbot_cloud", "loses_commands": true},
    ]));
    assert_eq!(home.ok("ha-ctl lock lock.sound --force").outcomes(), ["lock.sound changed"]);
    home.ok("ha-ctl lock lock.stale --force");
    home.run("ha-ctl lock lock.deaf --force --timeout 0.5").exits(7).prints("locking\tunconfirmed");
    home.ok("ha-ctl lock lock.cloud --force").prints("sent\tits state is assumed");
    let bolts = ["sound", "stale", "deaf", "cloud"].map(|name| home.hardware(&format!("lock.{name}"))["bolt"].take());
    assert_eq!(bolts, ["locked", "locked", "unlocked", "unlocked"]);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn rounding_is_told_from_a_lost_command() {
    let home = StandIns::add(json!([
        {"id": "fan.sound"},
        {"id": "fan.deaf", "loses_commands": true},
        {"id": "light.sound"},
        {"id": "light.lossy", "loses_commands": true, "hardware": {"level": 50}},
        {"id": "media_player.coarse", "platform": "shelly"},
    ]));
    for (entity, value, field, result) in [
        ("fan.sound", "speed=40", "speed", 2),
        ("light.sound", "brightness_pct=50", "level", 50),
        ("media_player.coarse", "volume=44", "volume", 4),
    ] {
        for outcome in ["changed", "unchanged"] {
            assert_eq!(home.ok(&format!("ha-ctl set {entity} {value}")).outcomes(), [format!("{entity} {outcome}")]);
            assert_eq!(home.hardware(entity)[field], result);
        }
    }
    home.run("ha-ctl set fan.deaf speed=40 --timeout 0.5").exits(7);
    home.run("ha-ctl set light.lossy brightness_pct=55 --timeout 0.5").exits(7);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_long_fade_is_moving_and_a_short_one_is_awaited() {
    let home = StandIns::add(json!([{"id": "light.known", "platform": "lifx"}, {"id": "light.other"}]));
    home.ok("ha-ctl set light.known brightness_pct=10 transition=0.3").prints("changed");
    assert_eq!(home.hardware("light.known")["level"], 10);
    home.ok("ha-ctl set light.known brightness_pct=90 transition=60").prints("moving\tfading for 60 s");
    home.ok("ha-ctl set light.other brightness_pct=10 transition=60 --timeout 1").prints("sent\tfading for 60 s");
    assert_eq!(home.hardware("light.other")["commands"], json!(["fade"]));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_group_of_mixed_bulbs_is_set_bulb_by_bulb() {
    let home = StandIns::add(json!([
        {"id": "light.tinted", "hardware": {"mode": "hs", "level": 20}},
        {"id": "light.white", "hardware": {"mode": "color_temp", "level": 79}},
        {"id": "light.mixed", "members": ["light.tinted", "light.white"]},
    ]));
    let ran = home.ok("ha-ctl set light.mixed color=blue").says("light.white cannot honour color");
    assert_eq!(ran.outcomes(), ["light.tinted changed", "light.white skipped"]);
    assert_eq!(home.hardware("light.white")["commands"], json!([]));
    home.ok("ha-ctl set light.mixed brightness_pct=+10");
    assert_eq!(["light.tinted", "light.white"].map(|light| home.hardware(light)["level"].take()), [30, 89]);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn slats_are_open_when_they_are_level() {
    let row = json!({"id": "cover.slats", "kind": "slats", "platform": "lutron_caseta", "device_class": "blind"});
    let home = StandIns::add(json!([row]));
    for (verb, tilt) in [("open", 50), ("close", 100)] {
        assert_eq!(home.ok(&format!("ha-ctl {verb} cover.slats")).outcomes(), ["cover.slats changed"]);
        assert_eq!(home.hardware("cover.slats")["tilt"], tilt);
    }
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_set_point_reaches_the_mode_that_it_is_meant_for() {
    let home = StandIns::add(json!([
        {"id": "climate.late"},
        {"id": "climate.joined", "kind": "one_call_thermostat", "platform": "nest"},
        {"id": "climate.split", "platform": "ecobee"},
    ]));
    for (entity, line, calls) in [
        ("climate.late", "set climate.late mode=heat", 2),
        ("climate.joined", "set climate.joined mode=heat", 1),
        ("climate.split", "call climate.set_temperature entity_id=climate.split hvac_mode=heat", 2),
    ] {
        home.ok(&format!("ha-ctl {line} temperature=21")).prints("changed");
        assert_eq!(home.tap.take().writes.len(), calls, "{line}");
        let thermostat = home.hardware(entity);
        assert_eq!((thermostat["mode"].as_str(), thermostat["heat"].as_f64()), (Some("heat"), Some(21.0)));
    }
    home.ok("ha-ctl set climate.late mode=cool temperature=27");
    home.ok("ha-ctl undo");
    assert_eq!(["heat", "cool"].map(|mode| home.hardware("climate.late")[mode].as_f64()), [Some(21.0), Some(27.0)]);
    home.refused("ha-ctl set climate.late low=19", 2).says("both ends");
    home.ok("ha-ctl set climate.late mode=heat_cool");
    home.refused("ha-ctl set climate.late temperature=21", 2).says("low=21 high=27");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_player_may_answer_late_or_leave_the_network() {
    let home = StandIns::add(json!([
        {"id": "media_player.idle"},
        {"id": "media_player.busy", "platform": "music_assistant", "hardware": {"state": "playing"}},
        {"id": "media_player.deaf", "loses_commands": true},
    ]));
    for player in ["media_player.idle", "media_player.busy"] {
        home.ok(&format!("ha-ctl say Hello --player {player} --timeout 2")).prints("still speaking");
        assert_eq!(home.hardware(player)["commands"], json!(["announce"]));
    }
    home.run("ha-ctl say Hello --player media_player.deaf --timeout 0.5").exits(7);
    home.ok("ha-ctl off media_player.idle").prints("unavailable\tchanged");
    assert_eq!(home.hardware("media_player.idle")["state"], "off");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_plain_stand_in_takes_its_command() {
    let home = StandIns::add(json!([
        {"id": "button.plain", "platform": "ring", "translation_key": "open_door", "device": "Plain"},
        {"id": "switch.plain", "device": "Plain"},
        {"id": "binary_sensor.plain", "device": "Plain", "device_class": "door"},
        {"id": "select.plain", "hardware": {"options": ["a", "b"]}},
        {"id": "remote.plain"},
    ]));
    for (entity, line, command) in [
        ("button.plain", "on button.plain", "press"),
        ("switch.plain", "on switch.plain", "on"),
        ("select.plain", "set select.plain b", "b"),
        ("remote.plain", "call remote.send_command entity_id=remote.plain command=up", "up"),
    ] {
        home.ok(&format!("ha-ctl {line} --force"));
        assert_eq!(home.hardware(entity)["commands"], json!([command]));
    }
    assert_eq!(home.device_of("button.plain"), home.device_of("binary_sensor.plain"));
}
