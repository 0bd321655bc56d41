//! `routine-ctl`.

use serde_json::{Value, json};

use crate::support::{Finished, Home, bridge, eventually};

fn create(home: &Home, name: &str, steps: &Value) -> Finished {
    home.run(&format!(
        "routine-ctl create-routine {} --steps {}",
        shlex::try_quote(name).unwrap(),
        shlex::try_quote(&steps.to_string()).unwrap()
    ))
}

fn ha(command: &str) -> Value {
    json!({"type": "ha", "cmd": command})
}

#[test]
fn scenes_and_scripts_are_listed_and_triggered() {
    let home = Home::new();
    home.ok("routine-ctl list-scenes").prints("scene.movie_mode\tMovie Mode");
    home.ok("routine-ctl list-scripts").prints("script.bedtime\tBedtime");
    home.ok("routine-ctl trigger movie_mode").prints("light.ceiling_lights");
    home.refused("routine-ctl trigger 'leave for work'", 3);
    home.refused("routine-ctl trigger light.porch", 5);
}

#[test]
fn a_scene_is_saved_for_good_and_not_replaced_unasked() {
    let mut home = Home::new();
    let create = r#"routine-ctl create-scene cozy --entities '[{"entity_id":"light.bed_light","state":"on","brightness_pct":40}]'"#;
    home.ok(create).prints("scene.cozy");
    // This is the file that the server reads when it starts.
    assert_eq!(
        home.get("/api/config/scene/config/cozy")["entities"],
        json!({"light.bed_light": {"state": "on", "brightness": 102}})
    );
    home.refused(create, 3).says("exists already");

    home.ok("ha-ctl set light.bed_light brightness=33 color=blue");
    home.ok("routine-ctl create-scene Cozy --capture bedroom --force").prints("light.bedroom_lamp");
    home.ok("ha-ctl set light.bed_light brightness=200 color_temp=3000");
    home.ok("routine-ctl trigger cozy");
    assert_eq!(
        (home.attribute("light.bed_light", "brightness"), home.attribute("light.bed_light", "rgb_color")),
        (json!(33), json!([0, 0, 255]))
    );

    home.refused(r#"routine-ctl create-scene x --entities '{"light.gone": "on"}'"#, 5);
    home.refused(r#"routine-ctl create-scene x --entities '{"light.bed_light": {"brigtness": 3}}'"#, 2)
        .says("brightness");
    home.refused(r#"routine-ctl create-scene x --entities '{"lock.front_door": "unlocked"}'"#, 3);
    home.refused("routine-ctl delete-scene coz", 5);
    home.ok("routine-ctl delete-scene cozy").prints("deleted");
    home.as_resident().run(create).exits(1).says("admin");
    assert_eq!(home.tap.take().failed_logins, 0);
}

#[test]
fn a_routine_runs_its_steps_and_is_undone_as_one() {
    let home = Home::new();
    let (settings, heard) = bridge(|| 200);
    home.configure(&settings);
    home.turn("on", &["light.porch", "light.cafe_lamp"]);
    let steps = json!([ha("off \"All Lights\""), {"type": "delay", "seconds": 0.05}, ha("on porch"), {"type": "tts", "text": "Good night!"}]);
    create(&home, "bedtime", &steps).exits(0);
    assert_eq!(home.ok("routine-ctl list-routines").stdout, "bedtime\t4\t\n");
    assert_eq!(home.ok("routine-ctl run bedtime").column(2), ["done"; 4]);
    assert_eq!(
        (home.state("light.cafe_lamp"), heard.try_recv().unwrap()["text"].take()),
        (json!("off"), json!("Good night!"))
    );

    home.ok("ha-ctl undo");
    assert_eq!((home.state("light.cafe_lamp"), home.state("light.porch")), (json!("on"), json!("on")));

    create(&home, "Bedtime", &json!([ha("off porch")])).exits(3);
    assert_eq!(home.ok("routine-ctl show bedtime --json").json()["steps"], steps);
    home.ok("routine-ctl delete-routine bedtime");
    home.run("routine-ctl run bedtime").exits(5);
}

#[test]
fn a_block_that_is_added_while_a_routine_waits_holds_for_its_next_step() {
    let home = Home::new();
    home.turn("off", &["light.porch", "light.office_lamp"]);
    let steps = ["on light.porch", "wait light.office_lamp on", "off light.porch"];
    let steps = steps.map(|words| json!({"type": "ha", "cmd": words}));
    home.ok(&format!("routine-ctl create-routine patient --steps '{}'", json!(steps)));
    std::thread::scope(|scope| {
        let run = scope.spawn(|| home.run("routine-ctl run patient"));
        crate::support::eventually("the first step has run", || home.state("light.porch") == "on");
        home.configure("[safety]\nblocked_entities = ['light.porch']");
        home.turn("on", &["light.office_lamp"]);
        run.join().unwrap().says("block list");
    });
    assert_eq!(home.state("light.porch"), "on");
}

#[test]
fn ten_steps_share_one_connection() {
    let home = Home::new().direct();
    create(&home, "ten", &vec![ha("toggle light.porch"); 10].into()).exits(0);
    home.tap.take();
    home.ok("routine-ctl run ten");
    let traffic = home.tap.take();
    assert_eq!((traffic.connections, traffic.writes.len()), (1, 10));
}

#[test]
fn the_guard_sees_the_whole_routine_before_its_first_step() {
    let home = Home::new();
    create(&home, "inner", &json!([ha("lock lock.side_door")])).exits(0).says("--force");
    create(&home, "outer", &json!([ha("on porch"), {"type": "routine", "cmd": "run inner"}])).exits(0);
    home.refused("routine-ctl run outer", 3).says("step 2.1").says("routine-ctl run outer --force");
    home.refused("routine-ctl run outter --force", 5);
    assert_eq!(home.refused("routine-ctl run outer --force --dry-run", 0).column(2), ["pending"; 2]);
    home.ok("routine-ctl run outer --force");
    home.configure("[safety]\nblocked_entities = ['lock.*']");
    home.refused("routine-ctl run outer --force", 4);
}

#[test]
fn a_failed_step_ends_the_run_and_shows_what_was_not_done() {
    let home = Home::new();
    home.turn("off", &["light.office_lamp"]);
    create(&home, "x", &json!([ha("on porch"), ha("on light.shed"), ha("on light.office_lamp")])).exits(0);
    assert_eq!(home.run("routine-ctl run x").exits(1).says("step 2 failed").column(2), ["done", "failed", "not_run"]);
    assert_eq!(home.state("light.office_lamp"), "off");
}

#[test]
fn bad_routines_are_refused_when_saved() {
    let home = Home::new();
    let run = |name: &str| json!([{"type": "command", "cmd": format!("routine-ctl run {name}")}]);
    create(&home, "x", &json!([ha("on porch"), {"type": "delay"}])).exits(2).says("step 2: `seconds` is missing");
    create(&home, "x", &json!([ha("set light.bed_light brightness=999")])).exits(2).says("step 1");
    create(&home, "x", &run("x")).exits(2).says("cycle");
    for path in ["../x", "/tmp/x", ".", "a\\b", ""] {
        create(&home, path, &json!([ha("on porch")])).exits(2);
    }
    home.write("homeai-data/secret.json", "[]");
    home.run("routine-ctl delete-routine ../secret").exits(2);
    assert_eq!(home.ok("routine-ctl list-routines").stdout, "");

    home.write("homeai-data/routines/a.json", &run("b").to_string());
    home.write("homeai-data/routines/b.json", &run("a").to_string());
    home.refused("routine-ctl run a", 2).says("a -> b -> a");
}

#[test]
fn a_broken_file_is_reported_and_left_and_the_others_work() {
    let home = Home::new();
    home.write("homeai-data/routines/broken.json", "{\"steps\": [");
    home.write(
        "homeai-data/routines/Fine One.json",
        &format!("\u{feff}{}\r\n", json!({"steps": [ha("on porch")], "icon": "moon"})),
    );
    assert_eq!(home.ok("routine-ctl list-routines").says("broken.json").column(0), ["Fine One", "broken"]);
    home.run("routine-ctl run broken").exits(1).says("does not parse");
    home.run(r#"routine-ctl create-routine broken --force --steps '[{"type":"delay","seconds":1}]'"#).exits(1);
    assert_eq!(home.read("homeai-data/routines/broken.json"), "{\"steps\": [");

    home.ok("routine-ctl run fine one");
    home.ok(r#"routine-ctl create-routine 'fine one' --force --steps '[{"type":"delay","seconds":1}]'"#);
    assert!(home.read("homeai-data/routines/Fine One.json").contains("moon"));
}

#[test]
fn a_detached_routine_outlives_its_command() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    create(&home, "slow", &json!([{"type": "delay", "seconds": 0.3}, ha("on porch")])).exits(0);
    assert_eq!(home.ok("routine-ctl run slow --detach").column(2), ["pending"; 2]);
    eventually("it has ended", || {
        home.ok("routine-ctl show slow --json").json()["last_detached_run"]["steps"][1]["status"] == "done"
    });
    assert_eq!(home.state("light.porch"), "on");
}

#[test]
fn a_detached_run_without_a_process_is_interrupted() {
    let home = Home::new();
    create(&home, "nap", &json!([{"type": "delay", "seconds": 1}])).exits(0);
    let step = json!({"step": "1", "command": "wait 1 s", "status": "pending"});
    let report = json!({"routine": "nap", "started": "2020-01-01T00:00:00Z", "steps": [step, step]});
    home.write("homeai-data/routines/.runs/nap.json", &report.to_string());
    home.ok("routine-ctl show nap").prints("interrupted").prints("not_run");
    let running = std::fs::File::create(home.path("homeai-data/routines/.runs/nap.running")).unwrap();
    running.lock_shared().unwrap();
    home.ok("routine-ctl show nap").prints("pending");
}

#[test]
fn an_unknown_field_is_refused_and_a_stored_one_is_listed_as_invalid() {
    let home = Home::new();
    let steps = json!([{"type": "ha", "cmd": "on porch", "continue_on_eror": true}]);
    create(&home, "typo", &steps).exits(2).says("`continue_on_eror`");
    home.write("homeai-data/routines/typo.json", &steps.to_string());
    assert_eq!(home.ok("routine-ctl show typo --json").says("`continue_on_eror`").json()["steps"], steps);
    home.ok("routine-ctl list-routines").prints("invalid: step 1: a step has no `continue_on_eror`");
    home.refused("routine-ctl run typo", 2);
}

#[test]
fn a_routine_that_waits_detaches_for_a_caller_that_cannot() {
    for variable in ["OPENCLAW_SHELL", "HOMEAI_BY_MODEL"] {
        let mut home = Home::new();
        home.turn("off", &["light.porch"]);
        create(&home, "until", &json!([ha("wait light.porch on")])).exits(0);
        home.set(variable, "1").ok("routine-ctl run until").says("continues in the background");
        home.turn("on", &["light.porch"]);
        eventually("it has ended", || {
            home.ok("routine-ctl show until --json").json()["last_detached_run"]["steps"][0]["status"] == "done"
        });
    }
}
