use serde_json::json;

use crate::support::{Fault, Home, eventually};

#[test]
fn the_bedroom_lights_are_seen_to_go_off() {
    let home = Home::new();
    home.turn("on", &["light.bed_light", "light.office_lamp"]);
    home.turn("off", &["light.bedroom_lamp"]);
    let row = |id, name, before, outcome| json!({"entity_id": id, "name": name, "before": before, "after": "off", "outcome": outcome});
    assert_eq!(
        home.ok("ha-ctl off 'bedroom lights' --json").json(),
        json!({"results": [row("light.bed_light", "Bed Light", "on", "changed"), row("light.bedroom_lamp", "Lamp", "off", "unchanged")]})
    );
    assert_eq!((home.state("light.bed_light"), home.state("light.office_lamp")), (json!("off"), json!("on")));
    // The state may be stale, so the one that looked right was sent to as well.
    assert_eq!(home.tap.take().writes[0]["target"]["entity_id"], json!(["light.bed_light", "light.bedroom_lamp"]));
}

#[test]
fn a_name_is_matched_against_the_live_house_whatever_the_cache_holds() {
    let home = Home::new().direct();
    home.ok("ha-ctl toggle porch");
    let hints = kit::store::list(&home.path(".cache/homeai/prefetch")).unwrap().remove(0);
    for stale in [&b"light.bedroom_lamp\nlight.gone"[..], b"\xff{ no id\n\n"] {
        std::fs::write(&hints, stale).unwrap();
        home.refused("ha-ctl toggle lamp", 5).says("light.office_lamp");
    }
}

#[test]
fn a_write_takes_one_connection_and_few_round_trips() {
    let home = Home::new().direct();
    for (line, most) in [
        ("state light.porch", 1),
        ("list light", 1),
        ("toggle light.porch", 2),
        ("toggle 'Reading Light'", 3),
        ("toggle Porch", 2),
        ("toggle input_boolean.holiday_mode", 5),
    ] {
        home.ok(&format!("ha-ctl {line}"));
        let traffic = home.tap.take();
        assert!(traffic.connections == 1 && traffic.round_trips <= most, "{line}: {traffic:?}");
    }
}

#[test]
fn unquoted_words_are_one_phrase_or_exact_names() {
    let home = Home::new();
    assert_eq!(home.ok("ha-ctl off office lamp").column(0), ["light.office_lamp"]);
    assert_eq!(
        home.ok("ha-ctl off porch 'reading light' light.cafe_lamp").column(0),
        ["light.cafe_lamp", "light.porch", "light.bed_light"]
    );
    home.refused("ha-ctl off porch kitchen", 5);
}

#[test]
fn a_bare_place_means_its_lights_fans_and_players() {
    let home = Home::new();
    home.turn("on", &["switch.coffee_maker"]);
    home.configure("[safety]\nblocked_entities = ['light.cafe_lamp']");
    let ran = home.ok("ha-ctl off kitchen").says("switch.coffee_maker").says("light.cafe_lamp");
    assert_eq!(ran.column(0), ["light.kitchen_lights", "media_player.kitchen"]);
    assert_eq!(home.state("switch.coffee_maker"), "on");
    home.turn("on", &["media_player.kitchen"]);
    home.refused("ha-ctl unlock hallway --force", 5);
}

#[test]
fn a_bare_level_is_read_as_a_named_one_is() {
    let home = Home::new();
    home.refused("ha-ctl set light.bed_light 1.0", 2).says("1% or 100%");
    home.refused("ha-ctl set light.bed_light 0.9 --dry-run --json", 0).prints(r#""brightness_pct":90"#);
}

#[test]
fn each_verb_picks_its_domains_service() {
    let home = Home::new();
    for (line, service) in [
        ("on fan.ceiling_fan", "fan.turn_on"),
        ("open 'bedroom blinds'", "cover.open_cover"),
        ("off cover.bedroom_blinds", "cover.close_cover"),
        ("open cover.pergola_roof --force", "cover.open_cover_tilt"),
        ("close valve.back_garden", "valve.close_valve"),
        ("unlock 'side door' --force", "lock.unlock"),
        ("on lock.side_door --force", "lock.lock"),
        ("on button.push", "button.press"),
        ("set climate.hvac 23", "climate.set_temperature"),
        ("set cover.hall_window position=50% --force", "cover.set_cover_position"),
        ("open cover.hall_window position=20 --force", "cover.set_cover_position"),
        ("set fan.percentage_full_fan speed=66", "fan.set_percentage"),
        ("set number.volume 7", "number.set_value"),
        ("set select.speed 'Light Speed'", "select.select_option"),
        ("set media_player.walkman volume=40", "media_player.volume_set"),
    ] {
        home.ok(&format!("ha-ctl {line} --no-wait"));
        let sent = home.tap.take().writes;
        let names: Vec<_> = sent
            .iter()
            .map(|call| format!("{}.{}", call["domain"].as_str().unwrap(), call["service"].as_str().unwrap()))
            .collect();
        assert_eq!(names, [service], "{line}");
    }
}

#[test]
fn values_are_typed_by_their_field() {
    let home = Home::new();
    let light = |name| home.attribute("light.bed_light", name);
    home.ok("ha-ctl call light.turn_on entity_id=light.bed_light 'rgb_color=[255,0,0]'");
    assert_eq!(light("rgb_color"), json!([255, 0, 0]));
    home.ok("ha-ctl set light.bed_light color=blue brightness=40%");
    assert_eq!((light("rgb_color"), light("brightness")), (json!([0, 0, 255]), json!(102)));
    home.ok("ha-ctl set light.bed_light brightness_pct=+20 color_temp=300").says("3333 K");
    assert_eq!((light("color_temp_kelvin"), light("brightness")), (json!(3333), json!(153)));
    home.ok("ha-ctl set light.bed_light color_temp=3000").says("3000 K").prints("color_temp_kelvin 3000");

    home.ok("ha-ctl set climate.hvac temperature=19.5 mode=heat");
    assert_eq!(
        (home.state("climate.hvac"), home.attribute("climate.hvac", "temperature")),
        (json!("heat"), json!(19.5))
    );
    home.ok("ha-ctl call text.set_value entity_id=text.text value=007");
    assert_eq!(home.state("text.text"), "007");
}

#[test]
fn what_cannot_be_done_is_named_and_nothing_is_sent() {
    let home = Home::new();
    home.refused("ha-ctl on light.kitche", 5).says("light.kitchen_lights");
    home.refused("ha-ctl on Lamp", 5).says("light.bedroom_lamp (Bedroom)");
    home.refused("ha-ctl on light.shed", 1).says("unavailable for ");
    home.refused("ha-ctl on 'garden lights'", 1).says("unavailable");
    home.refused("ha-ctl on sensor.bedroom_temperature", 2).says("does not support `on`");
    home.refused("ha-ctl open lock.front_door --force", 2).says("unlock");
    home.refused("ha-ctl set light.porch brightness_pct=5", 2).says("cannot honour brightness_pct");
    home.refused("ha-ctl set light.bed_light brightnes=5", 2).says("brightness");
    home.refused("ha-ctl set light.bed_light brightness_pct=150", 2).says("0 to 100");
    home.refused("ha-ctl off light.bed_light brightness_pct=5", 2);
    home.refused("ha-ctl set climate.hvac temperature=99", 2).says("7 to 35");
    home.refused("ha-ctl call light.turn_of entity_id=light.porch", 5).says("light.turn_off");
    home.refused("ha-ctl call light.turn_on", 2).says("needs a target");
    home.refused("ha-ctl call light.turn_on entity_id=switch.ac", 2).says("does not support");
    home.refused("ha-ctl call light.turn_on area_id=kitchn", 5).says("kitchen");
    home.refused("ha-ctl call light.turn_on --json '{\"entity_id\": '", 2).says("does not parse");
}

#[test]
fn the_rest_go_on_when_one_cannot() {
    let home = Home::new();
    home.turn("off", &["light.porch", "light.bed_light"]);
    assert_eq!(
        home.run("ha-ctl on light.shed light.porch").exits(1).outcomes(),
        ["light.porch changed", "light.shed failed"]
    );
    let wide = home.ok("ha-ctl call light.turn_on area_id=garden,bedroom");
    assert!(
        wide.outcomes().contains(&"light.shed skipped".into())
            && wide.outcomes().contains(&"light.bed_light changed".into())
    );
    home.ok("ha-ctl on light.porch brightness_pct=5").says("light.porch cannot honour brightness_pct");
}

#[test]
fn outcomes_are_what_was_seen() {
    let home = Home::new();
    home.turn("off", &["light.late"]);
    eventually("the late light is off", || home.state("light.late") == "off");
    assert_eq!(home.ok("ha-ctl on light.late").outcomes(), ["light.late changed"]);
    assert_eq!(home.ok("ha-ctl toggle switch.decorative_lights").outcomes(), ["switch.decorative_lights sent"]);
    assert_eq!(home.ok("ha-ctl on light.deaf --no-wait").outcomes(), ["light.deaf sent"]);
    let deaf = home.run("ha-ctl on light.deaf --timeout 0.2").exits(7).says("do not send it again");
    assert_eq!(deaf.outcomes(), ["light.deaf unconfirmed"]);
    home.run("ha-ctl lock lock.poorly_installed_door --force").exits(1).says("jammed");
    home.ok("ha-ctl set cover.living_room_window position=0 --force").prints("moving").prints("going to 0");
}

#[test]
fn a_scene_is_verified_member_by_member() {
    let home = Home::new();
    home.turn("off", &["light.ceiling_lights", "light.kitchen_lights"]);
    let outcomes = home.ok("ha-ctl on 'movie mode'").outcomes();
    assert_eq!(outcomes, ["light.ceiling_lights changed", "light.kitchen_lights unchanged", "scene.movie_mode sent"]);
    home.run(r#"ha-ctl call scene.apply 'entities={"light.deaf": "on"}' --timeout 0.2"#).exits(7);
}

#[test]
fn a_slow_script_runs_once_and_is_not_said_to_start_twice() {
    let home = Home::new();
    let runs = || home.state("counter.slow_runs").as_str().unwrap().parse::<u32>().unwrap();
    let before = runs();
    home.ok("ha-ctl call script.slow --timeout 1").prints("sent\tstarted");
    assert_eq!((home.tap.take().writes.len(), runs()), (1, before + 1));
    home.ok("ha-ctl off script.slow");

    home.ok("ha-ctl on script.one_at_a_time");
    home.run("ha-ctl on script.one_at_a_time").exits(1).says("running already");
    home.ok("ha-ctl off script.one_at_a_time");
}

#[test]
fn a_write_is_never_sent_twice() {
    let home = Home::new();
    for (fault, line) in [(Fault::Cut, "toggle light.porch"), (Fault::Silence, "toggle light.porch --timeout 0.3")] {
        home.turn("off", &["light.porch"]);
        home.tap.break_after_a_write(fault);
        home.run(&format!("ha-ctl {line}")).exits(7).says("do not send it again");
        assert_eq!(home.tap.take().writes.len(), 1);
        eventually("the porch light is on", || home.state("light.porch") == "on");
    }
}

#[test]
fn a_service_can_answer_with_data() {
    let home = Home::new();
    let line = "ha-ctl call weather.get_forecasts entity_id=weather.demo_weather_south type=daily";
    assert!(home.ok(line).json()["weather.demo_weather_south"]["forecast"].is_array());
    assert!(home.ok(&format!("{line} --json")).json()["response"]["weather.demo_weather_south"].is_object());
}

#[test]
fn an_alarm_code_reaches_the_alarm_and_nothing_else() {
    let home = Home::new();
    let arm = "ha-ctl call alarm_control_panel.alarm_arm_home";
    let mut shown = vec![
        home.refused(&format!("{arm} entity_id=alarm_control_panel.security code=1234"), 3),
        home.refused(
            &format!(r#"{arm} --json '{{"entity_id":"alarm_control_panel.security","code":1234}}' --dry-run"#),
            3,
        ),
        home.run(&format!("{arm} entity_id=alarm_control_panel.security code=1234x --force")).exits(1).says("refused"),
        home.ok(&format!("{arm} entity_id=alarm_control_panel.security code=1234 --force")),
        home.ok("ha-ctl off alarm_control_panel.security code=1234 --force"),
        home.run("ha-ctl areas code=1234").exits(2),
    ]
    .into_iter()
    .map(|ran| ran.stdout + &ran.stderr)
    .collect::<String>();
    assert_eq!(home.state("alarm_control_panel.security"), "disarmed");
    for line in home.read("homeai-data/actions.log").lines() {
        // A run's id is digits too.
        shown += line.split_once("\"command\"").unwrap().1;
    }
    assert!(!shown.contains("1234"), "{shown}");
}

#[test]
fn a_script_that_crashes_has_failed() {
    let mut home = Home::new();
    for line in ["on script.crashes", "call script.crashes", "on script.gives_up", "call script.gives_up"] {
        let cause = if line.ends_with("gives_up") { "out of beans" } else { "brightness" };
        home.run(&format!("ha-ctl {line}")).exits(1).prints("failed").says(cause);
    }
    home.ok("ha-ctl call script.workbench_on").prints("sent\tended");
    // Only an admin may read a trace.
    home.as_resident().ok("ha-ctl call script.gives_up --force").prints("sent\tended");
}

#[test]
fn a_timeout_waits_for_a_cover_to_arrive() {
    let home = Home::new();
    for position in [30, 10] {
        let ran = home.ok(&format!("ha-ctl set 'hall window' {position} --force --timeout 30"));
        assert!(!ran.prints(&format!("position {position}")).stdout.contains("moving"));
    }
}

#[test]
fn a_step_that_was_seen_is_a_change() {
    let ran = Home::new().ok("ha-ctl call counter.increment entity_id=counter.slow_runs");
    assert_eq!(ran.outcomes(), ["counter.slow_runs changed"]);
}

#[test]
fn a_dry_run_says_what_stands_in_the_way() {
    let home = Home::new();
    home.refused("ha-ctl on light.shed --dry-run", 0).prints("cannot move\tlight.shed\tunavailable for");
    home.refused("ha-ctl unlock lock.side_door --dry-run", 3).says("ha-ctl unlock lock.side_door --force");
}
