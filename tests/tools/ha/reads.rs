use std::process::Stdio;

use demo_house::House;
use serde_json::json;

use crate::support::Home;

#[test]
fn every_name_of_the_tool_is_the_same_tool() {
    let home = Home::new();
    let areas = home.ok("ha-ctl areas").prints("living_room\tLiving Room\tGround Floor\tLounge\n").stdout;
    for name in ["homeai ha", "homeai ha-ctl", "moltbot-ha", "/some/where/ha-ctl"] {
        assert_eq!(home.ok(&format!("{name} areas")).stdout, areas);
    }
    home.ok("moltbot-ha -v").prints(env!("CARGO_PKG_VERSION"));
    // Agents read this page often, and pay for each token.
    assert!(home.ok("ha-ctl --help").stdout.len() < 3500);
}

#[test]
fn list_filters_by_domain_area_and_state() {
    let home = Home::new();
    home.turn("on", &["light.bed_light"]);
    home.turn("off", &["light.bedroom_lamp"]);
    assert_eq!(home.ok("ha-ctl list light --area bedroom").column(0), ["light.bed_light", "light.bedroom_lamp"]);
    assert_eq!(home.ok("ha-ctl list light --area Bedroom --state on").stdout, "light.bed_light\ton\tBed Light\n");
    home.ok("ha-ctl list --area upstairs").prints("light.office_lamp").prints("fan.ceiling_fan");
    assert_eq!(home.ok("ha-ctl list light --area bedroom --state unknown --json").json(), json!([]));

    let listed = home.ok("ha-ctl --json list lock --limit 1").says("more rows not shown").json();
    let keys: Vec<_> = listed[0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["entity_id", "state", "friendly_name", "attributes"]);
    home.run("ha-ctl list ligth").exits(5).says("ha-ctl list light");
    for (plural, domain) in [("lights", "light"), ("switches", "switch"), ("sensors", "sensor")] {
        assert_eq!(
            home.ok(&format!("ha-ctl list {plural}")).column(0),
            home.ok(&format!("ha-ctl list {domain}")).column(0)
        );
    }
    home.run("ha-ctl list --area bedrom").exits(5).says("Bedroom");
}

#[test]
fn a_filter_that_could_never_match_is_an_error() {
    let home = Home::new();
    home.run("ha-ctl list light --state opne").exits(2).says("off");
    home.run("ha-ctl list --state opne").exits(2).says("open");
    home.run("ha-ctl list sensor --state unavailble").exits(2).says("unavailable");
    home.run("ha-ctl list lock --state on").exits(2).says("unlocked");
    home.run("ha-ctl list xyzzy").exits(5).says("light");
    home.run("ha-ctl watch --domain ligth --timeout 5s").exits(5).says("light");
    home.run("ha-ctl find porch --domain ligth").exits(5).says("no domain");
    home.run("ha-ctl wait sensor.bedroom_temperature warm").exits(2).says("a number");
    home.ok("memory-ctl add general 'Tea at four' --category preference");
    home.run("memory-ctl list --category preferense").exits(5).says("preference");
    assert_eq!(home.ok("ha-ctl list air_quality --area bedroom --json").json(), json!([]));
}

#[test]
fn kinds_and_states_may_be_given_as_people_say_them() {
    let home = Home::new();
    home.ok("ha-ctl list blinds").prints("cover.bedroom_blinds");
    assert_eq!(home.ok("ha-ctl list thermostat").column(0), home.ok("ha-ctl list climate").column(0));
    for filter in ["binary_sensor --state open", "--state Open", "windows --state open"] {
        home.ok(&format!("ha-ctl list {filter}")).prints("binary_sensor.skylight");
    }
    assert!(!home.ok("ha-ctl list binary_sensor --state closed").stdout.contains("skylight"));
    for line in ["state 'all batteries'", "list batteries"] {
        home.ok(&format!("ha-ctl {line}")).prints("sensor.smoke_alarm_battery");
    }
}

#[test]
fn history_says_where_the_recorded_states_begin() {
    let home = Home::new();
    home.ok("ha-ctl history sensor.bedroom_temperature --since 30d").prints("18.2").says("has no states");
}

#[test]
fn state_is_json_by_id_or_by_name() {
    let home = Home::new();
    let by_id = home.ok("ha-ctl state SENSOR.bedroom_temperature").json();
    assert_eq!(by_id["state"], "18.2");
    assert!(by_id["last_changed"].as_str().unwrap().ends_with("+00:00"));
    assert_eq!(home.ok("ha-ctl state 'bedroom temperature'").json()["attributes"], by_id["attributes"]);
    assert_eq!(home.ok("ha-ctl state 'bedroom lights'").json().as_array().unwrap().len(), 2);

    let error = home.run("ha-ctl state light.bed_ligth --json").exits(5).stderr;
    let error: serde_json::Value = serde_json::from_str(&error).unwrap();
    assert_eq!(
        (&error["error"]["code"], &error["error"]["candidates"][0]),
        (&json!("not_found"), &json!("light.bed_light"))
    );
}

#[test]
fn find_takes_names_as_spoken_and_refuses_to_guess() {
    let home = Home::new();
    for (text, meant) in [
        ("lamp in the study", "light.office_lamp"),
        ("office lamp", "light.office_lamp"),
        ("office rgbw lights", "light.office_rgbw_lights"),
        ("the cafe lamp", "light.cafe_lamp"),
        ("Espresso", "switch.coffee_maker"),
    ] {
        assert_eq!(home.ok(&format!("ha-ctl find '{text}' --json")).json()[0]["entity_id"], meant);
    }
    home.run("ha-ctl find Lamp").exits(5).says("light.bedroom_lamp (Bedroom)").says("light.office_lamp (Office)");
    home.run("ha-ctl find 'front door' --domain light").exits(5);
}

#[test]
fn services_shows_fields() {
    let home = Home::new();
    assert_eq!(home.ok("ha-ctl services lock").column(0), ["lock.lock", "lock.open", "lock.unlock"]);
    home.ok("ha-ctl services cover.set_cover_position").prints("position\t0 to 100\trequired");
    home.ok("ha-ctl services light.turn_on").prints("hs_color\thue,saturation").prints("white\ttrue");
    home.run("ha-ctl services lite").exits(5);
}

#[test]
fn no_output_holds_a_token() {
    let home = Home::new();
    let camera = home.attribute("camera.demo_camera", "access_token");
    for line in
        ["list --json", "state camera.demo_camera", "state 'demo camera'", "config show", "config show --json", "test"]
    {
        let shown = home.ok(&format!("ha-ctl {line}")).stdout;
        for secret in [camera.as_str().unwrap(), &home.admin_token, "token="] {
            assert!(!shown.contains(secret), "{line}");
        }
    }
}

fn crowded_house() -> Home {
    let light = |n| json!({"entity_id": format!("light.n{n:04}"), "name": format!("\u{1b}[2J\tLight {n}\n")});
    let house = json!({"areas": [], "entities": (0..3000).map(light).collect::<Vec<_>>()});
    Home::with_house(House::from_json(&house.to_string()).unwrap())
}

#[test]
fn a_long_listing_is_whole_for_a_script_and_counted_for_an_agent() {
    let mut home = crowded_house();
    let whole = home.ok("ha-ctl list light").stdout;
    assert_eq!(whole.lines().count(), 3000);
    assert!(!whole.contains('\u{1b}') && whole.lines().all(|line| line.split('\t').count() == 3));

    let mut head = home.command("ha-ctl list").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(head.stdout.take());
    let ended = head.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());

    let cut = home.set("OPENCLAW_SHELL", "exec").ok("ha-ctl list light").says("2800 more rows");
    assert_eq!(cut.stdout.lines().count(), 200);
}
