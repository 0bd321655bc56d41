//! The commands that answer a household's questions.

use std::io::{BufRead, BufReader, Lines, Read};
use std::process::{Child, Stdio};

use demo_house::House;
use serde_json::{Value, json};

use crate::support::{Home, bridge, eventually};

#[test]
fn the_overview_shows_what_is_worth_a_look() {
    let home = Home::new();
    home.turn("on", &["light.bed_light"]);
    home.turn("off", &["light.bedroom_lamp", "fan.ceiling_fan", "media_player.bedroom"]);
    home.ok("ha-ctl overview")
        .prints("Garden\tunavailable\tlight.shed")
        .prints("sensor.smoke_alarm_battery")
        .prints("binary_sensor.skylight");
    let bedroom = home.ok("ha-ctl overview --area bedroom --json").json();
    assert_eq!(bedroom, json!({"areas": [{"area": "Bedroom", "on": ["light.bed_light"]}], "left_out": {}}));
    home.turn("on", &["media_player.bedroom"]);
}

#[test]
fn the_overview_of_a_huge_house_is_small_and_counts_the_rest() {
    let area = |n| json!({"area_id": format!("a{n}"), "name": format!("Room number {n}")});
    let light = |n| json!({"entity_id": format!("light.n{n}"), "name": "A light", "area_id": format!("a{}", n % 200), "state": "on"});
    let lock = json!({"entity_id": "lock.zzz", "name": "Door", "state": "unlocked"});
    let house = json!({"areas": (0..200).map(area).collect::<Vec<_>>(), "entities": (0..2000).map(light).chain([lock]).collect::<Vec<_>>()});
    let home = Home::with_house(House::from_json(&house.to_string()).unwrap());
    for line in ["ha-ctl overview", "ha-ctl overview --json"] {
        let ran = home.ok(line).prints("lock.zzz").says("left out: 19");
        assert!(ran.stdout.len() + ran.stderr.len() <= 4000, "{}", ran.stdout.len());
    }
}

#[test]
fn history_has_every_state_in_the_houses_zone() {
    let home = Home::new();
    for value in [11, 22, 33] {
        home.call("number.set_value", json!({"entity_id": "number.volume", "value": value}));
    }
    let history = || home.ok("ha-ctl history number.volume --since 1h --limit 3");
    eventually("the recorder has all three", || history().column(2) == ["11.0", "22.0", "33.0"]);
    assert!(history().column(0).iter().all(|time| time.ends_with("+01:00") || time.ends_with("+02:00")));
    home.run("ha-ctl history light.porch --since whenever").exits(2);
}

#[test]
fn why_names_the_person_the_automation_or_the_script() {
    let mut home = Home::new();
    let why = |home: &Home| home.ok("ha-ctl why workbench --json").json()[0].take();
    home.turn("off", &["light.workbench", "input_boolean.holiday_mode"]);
    home.turn("on", &["input_boolean.holiday_mode"]);
    eventually("the automation has run", || home.state("light.workbench") == "on");
    assert_eq!(why(&home)["by_name"], "Holiday Glow");

    home.turn("off", &["light.workbench"]);
    home.ok("ha-ctl on script.workbench_on");
    eventually("the script has run", || home.state("light.workbench") == "on");
    assert_eq!(why(&home)["by"], "script.workbench_on");

    home.as_resident().ok("ha-ctl off workbench");
    home.ok("ha-ctl why workbench").prints("Resident, with `ha-ctl off workbench`");
    assert_eq!(home.ok("ha-ctl log").column(2), ["ha-ctl on script.workbench_on", "ha-ctl off workbench"]);
}

#[test]
fn wait_ends_on_the_event_or_on_time() {
    let home = Home::new();
    let set = |value: u8| home.call("number.set_value", json!({"entity_id": "number.volume", "value": value}));
    set(5);
    home.ok("ha-ctl wait number.volume 5");
    home.run("ha-ctl wait number.volume '>20' --timeout 0.1").exits(1).says("is \"5.0\"");
    let waiting = home.command("ha-ctl wait number.volume above 20").stdout(Stdio::piped()).spawn().unwrap();
    set(30);
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"number.volume\t30.0\n");
}

fn lines_of(stream: Option<impl Read>) -> Lines<BufReader<impl Read>> {
    BufReader::new(stream.unwrap()).lines()
}

#[test]
fn watch_prints_json_lines_and_survives_a_broken_connection() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let mut watch: Child = home
        .command("ha-ctl watch porch --count 2 --timeout 60 --json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut changes, mut remarks) = (lines_of(watch.stdout.take()), lines_of(watch.stderr.take()));
    let mut next = || changes.next().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["after"].take());
    assert!(remarks.next().unwrap().unwrap().contains("watching"));
    home.turn("on", &["light.porch"]);
    assert_eq!(next(), Some(json!("on")));

    home.tap.cut();
    home.turn("off", &["light.porch"]);
    assert_eq!((next(), next()), (Some(json!("off")), None));
    assert!(watch.wait().unwrap().success());
}

#[test]
fn undo_restores_brightness_and_colour_and_then_goes_further_back() {
    let home = Home::new();
    let light = |name| home.attribute("light.bed_light", name);
    home.run("ha-ctl undo").exits(5);
    home.turn("off", &["light.bed_light"]);
    home.ok("ha-ctl on light.bed_light brightness=90 color_temp=2700");
    home.ok("ha-ctl set light.bed_light color=red brightness=250");
    assert_eq!(home.ok("ha-ctl undo").outcomes(), ["light.bed_light changed"]);
    assert_eq!((light("brightness"), light("color_temp_kelvin")), (json!(90), json!(2700)));
    home.ok("ha-ctl undo");
    assert_eq!(home.state("light.bed_light"), "off");
    home.run("ha-ctl undo").exits(5);
}

#[test]
fn undo_leaves_alone_what_has_changed_since_and_passes_the_guard() {
    let home = Home::new();
    home.turn("off", &["light.bed_light", "light.bedroom_lamp"]);
    home.ok("ha-ctl on 'bedroom lights' brightness=200");
    home.call("light.turn_on", json!({"entity_id": "light.bed_light", "brightness": 20}));
    assert_eq!(home.ok("ha-ctl undo").outcomes(), ["light.bed_light skipped", "light.bedroom_lamp changed"]);
    assert_eq!(home.attribute("light.bed_light", "brightness"), 20);

    home.ok("ha-ctl on button.push");
    home.refused("ha-ctl undo", 1).says("button.push cannot be reversed");

    home.call("lock.unlock", json!({"entity_id": "lock.side_door"}));
    home.ok("ha-ctl lock lock.side_door --force");
    home.refused("ha-ctl undo", 3).says("lock.side_door");
    assert_eq!(home.ok("ha-ctl undo --force").column(2), ["unlocked"]);
}

#[test]
fn items_are_added_and_ticked_off() {
    let home = Home::new();
    home.ok("ha-ctl todo add '2 bags of {{ flour }}'").prints("changed");
    home.ok("ha-ctl todo list shopping").prints("todo.shopping\t2 bags of {{ flour }}");
    home.refused("ha-ctl todo done caviar", 5);
    home.ok("ha-ctl todo done flour").prints("changed");
    assert!(!home.ok("ha-ctl todo list").stdout.contains("flour"));
    home.ok("ha-ctl todo list --all").prints("flour");
}

#[test]
fn a_snapshot_is_saved_and_overwrites_nothing() {
    let home = Home::new();
    let path = home.ok("ha-ctl camera snapshot camera.demo_camera").stdout;
    assert!(std::fs::read(path.trim()).unwrap().starts_with(&[0xff, 0xd8]));
    home.run(&format!("ha-ctl camera snapshot camera.demo_camera --output {path}")).exits(1).says("exists");
    let png = home.path("door.PNG");
    home.run(&format!("ha-ctl camera snapshot camera.demo_camera -o {}", png.display())).exits(2).says("ends in .jpg");
    assert!(!png.exists());
}

#[test]
fn speech_goes_through_the_house_and_says_how() {
    let home = Home::new();
    home.ok("ha-ctl say hello").prints("persistent notification").says("[speech]");
    home.ok("ha-ctl notify hello --title 42 --to notifier").prints("notify.notifier");
    home.refused("ha-ctl notify hello --to nobody", 5);

    // The allow list and level 2 have no say in the configured route; the block list has.
    let speech =
        "[speech]\ntts = 'tts.demo_voice'\nplayer = 'jukebox'\n[safety]\nlevel = 2\nallowed_entities = ['light.*']\n";
    home.configure(speech);
    home.ok("ha-ctl say 'Good night'").prints("tts.demo_voice on media_player.jukebox");
    eventually("the player has it", || {
        home.attribute("media_player.jukebox", "media_content_id").to_string().contains("tts")
    });
    home.configure(&format!("{speech}blocked_entities = ['media_player.*']"));
    home.refused("ha-ctl say hello", 4);
    for wrong in ["tts = 'tts.gone'\nplayer = 'jukebox'", "player = 'media_player.gone'"] {
        home.configure(&format!("[speech]\n{wrong}"));
        home.refused("ha-ctl say hello", 5);
    }
}

#[test]
fn the_bridge_gets_the_text_and_the_voice_and_needs_no_house() {
    let mut home = Home::new();
    let (settings, heard) = bridge(|| 200);
    home.set("HA_URL", "").configure(&settings);
    home.write("homeai-data/active-tts-voice.json", r#"{"kokoro_voice": "af_sky"}"#);
    home.ok("ha-ctl say nothing --dry-run");
    home.ok("ha-ctl say 'Tea is \"ready\"'").prints("speech bridge");
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), [json!({"kokoro_voice": "af_sky", "text": "Tea is \"ready\""})]);
    home.configure(&bridge(|| 500).0);
    home.run("ha-ctl say hello").exits(1).says("HTTP 500");
}

#[test]
fn undo_steps_past_what_it_cannot_put_back() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    home.ok("ha-ctl on light.porch");
    home.ok("ha-ctl on button.push");
    for line in ["ha-ctl undo --dry-run", "ha-ctl undo"] {
        home.refused(line, 1).says("cannot be reversed");
    }
    assert_eq!(home.ok("ha-ctl undo").outcomes(), ["light.porch changed"]);
}

#[test]
fn why_tells_an_adjustment_from_the_switching() {
    let home = Home::new();
    home.turn("off", &["light.bed_light"]);
    home.ok("ha-ctl on light.bed_light brightness=200");
    home.call("light.turn_on", json!({"entity_id": "light.bed_light", "brightness": 20}));
    home.ok("ha-ctl why light.bed_light").prints("adjusted since").prints("does not record");
    home.ok("ha-ctl set light.bed_light brightness=90");
    assert_eq!(
        home.ok("ha-ctl why light.bed_light --json").json()[0]["adjusted_with"],
        "ha-ctl set light.bed_light brightness=90"
    );
    home.run("ha-ctl history light.bed_light --since 'last week'").exits(2).says("ago");
}

#[test]
fn wait_knows_an_entitys_states() {
    let home = Home::new();
    home.run("ha-ctl wait lock.side_door lockd").exits(2).says("locked, unlocked");
    home.run("ha-ctl wait light.porch '>5'").exits(2).says("on, off");
    home.ok("ha-ctl wait binary_sensor.skylight open");
}

#[test]
fn an_item_that_is_done_does_not_stand_for_another() {
    let home = Home::new();
    for line in ["add rice", "add 'Wild rice'", "done rice"] {
        home.ok(&format!("ha-ctl todo {line}"));
    }
    home.refused("ha-ctl todo done rice", 5).says("done already");
    home.ok("ha-ctl todo done 'wild rice'").prints("\tchanged");
}

#[test]
fn an_open_item_is_not_doubled_and_twins_can_be_ticked_off() {
    let home = Home::new();
    let list = home.ok("ha-ctl list todo").column(0)[0].to_owned();
    home.ok(&format!("ha-ctl todo add Quince --list {list}"));
    home.refused(&format!("ha-ctl todo add quince --list {list}"), 0).prints("unchanged");
    home.call("todo.add_item", json!({"entity_id": list, "item": "QUINCE"}));
    for _ in 0..2 {
        home.ok("ha-ctl todo done quince");
    }
    home.refused("ha-ctl todo done quince", 5).says("done already");
    home.ok(&format!("ha-ctl todo add quince --list {list}")).prints("\tchanged");
    home.call("todo.remove_item", json!({"entity_id": list, "item": ["Quince", "QUINCE", "quince"]}));
}
