use serde_json::{Value, json};

use super::{listening_home, next_text};
use crate::support::{Home, eventually};

fn history(home: &Home) -> Vec<Value> {
    home.ok("schedule-ctl history --json").json().as_array().unwrap().clone()
}

#[test]
fn add_shows_the_next_three_runs() {
    let home = Home::new();
    let next = |when: &str| {
        let job = home.ok(&format!("schedule-ctl add {when} --json -- ha-ctl on porch")).json();
        job["next"].as_array().unwrap().iter().map(|run| run.as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert!(next("--cron '0 7 * * *' --tz Asia/Tokyo").iter().all(|run| run.ends_with("T07:00:00+09:00")));
    assert!(next("--every 'weekday at 7:30am'").iter().all(|run| run.contains("T07:30:00")));
    assert_eq!(
        [
            next("--every 90m").len(),
            next("--sunset -30m").len(),
            next("--sunrise").len(),
            next("--at sunset").len(),
            next("--at 'in 2 hours'").len()
        ],
        [3, 3, 3, 1, 1]
    );
    assert_eq!(home.ok("schedule-ctl list").stdout.lines().count(), 7);
}

#[test]
fn what_could_never_run_is_refused_when_it_is_added() {
    let home = Home::new();
    for (line, code) in [
        ("--at yesterday -- ha-ctl on porch", 2),
        ("--cron '61 * * * *' -- ha-ctl on porch", 2),
        ("--cron '0 0 30 2 *' -- ha-ctl on porch", 2),
        ("--every 1h --tz Mars/Olympus -- ha-ctl on porch", 2),
        ("--every 1h -- ha-ctl onn porch", 2),
        ("--every 1h 'rm -r x'", 2),
        ("--every 1h -- ha-ctl config init", 2),
        ("--every 1h -- ha-ctl unlock lock.side_door --force", 2),
        ("--every 1h -- ha-ctl on light.gone", 5),
        ("--every 1h --routine none", 5),
        ("--every 1h -- calendar-ctl remind x --at blah", 2),
        ("--every 1h -- ha-ctl todo add x --list nope", 5),
        ("--every 1h -- ha-ctl state light.gone", 5),
        ("--every 1h -- ha-ctl history light.porch --since blah", 2),
        ("--every 1h -- character-ctl switch nobody", 5),
        ("--every 1h -- skill-ctl run none", 5),
        ("--every 1h -- memory-ctl write nowhere text", 2),
        ("--every 1h -- workflow-ctl trigger x --data '{'", 2),
        ("--every 1h --dry-run -- ha-ctl wait light.porch never", 0),
        ("--every 1h --to nobody -- ha-ctl areas", 5),
        ("--every 1h --dry-run -- ha-ctl on porch", 0),
    ] {
        home.refused(&format!("schedule-ctl add {line}"), code);
    }
    assert_eq!(home.ok("schedule-ctl list").stdout, "");
}

#[test]
fn jobs_are_switched_paused_run_and_removed() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    home.ok("schedule-ctl add --cron '0 3 1 1 *' --name Porch 'ha-ctl on porch'");
    home.run("schedule-ctl add --every 1h --name porch 'ha-ctl off porch'").exits(2);
    let state = || home.ok("schedule-ctl show porch --json").json()["state"].take();
    for (line, expected) in [
        ("disable porch", "disabled"),
        ("enable porch", "active"),
        ("pause --until 'in 3 days'", "paused"),
        ("resume", "active"),
    ] {
        home.ok(&format!("schedule-ctl {line}"));
        assert_eq!(state(), expected);
    }
    home.ok("schedule-ctl run porch");
    assert_eq!((home.state("light.porch"), history(&home)[0]["status"].take()), (json!("on"), json!("done")));
    home.ok("schedule-ctl remove porch");
    home.run("schedule-ctl show porch").exits(5);
}

#[test]
fn a_job_runs_announces_its_output_and_goes() {
    let (home, heard) = listening_home();
    let _daemon = home.serve();
    home.ok("schedule-ctl add --at 'in 1 second' --name Check --announce --delete-after-run -- ha-ctl find 'bedroom temperature'");
    assert_eq!(next_text(&heard), "Check: sensor.bedroom_temperature, 18.2, Bedroom Temperature, Bedroom");
    eventually("it has gone", || home.ok("schedule-ctl list").stdout.is_empty());
}

#[test]
fn a_confirmation_covers_only_the_scheduled_runs_and_what_they_reached_then() {
    let home = Home::new();
    let routine = |locks: &str| {
        home.write(
            "homeai-data/routines/lock.json",
            &json!([{"type": "ha", "cmd": format!("lock {locks}")}]).to_string(),
        )
    };
    let is_due = || {
        let mut file: Value = serde_json::from_str(&home.read("homeai-data/jobs.json")).unwrap();
        file["jobs"][0]["when"] = json!({"kind": "once", "at": chrono::Utc::now()});
        file["jobs"][0]["after"].take();
        home.write("homeai-data/jobs.json", &file.to_string());
    };
    routine("lock.side_door");
    let add = "schedule-ctl add --at 'in 1 hour' --name lock --routine lock";
    home.refused(add, 3).says("--routine lock --force");
    home.refused(&format!("{add} --force"), 0).prints("confirmed\tlock.side_door");
    home.refused("schedule-ctl run lock", 3);
    is_due();
    home.ok("schedule-ctl tick").prints("done");

    routine("lock.side_door lock.kitchen_door");
    is_due();
    home.tap.take();
    home.run("schedule-ctl tick").exits(1).says("lock.kitchen_door");
    let writes = home.tap.take().writes;
    assert!(
        writes.len() == 1 && writes[0]["service_data"]["message"].is_string(),
        "only the owner is told: {writes:?}"
    );
    routine("lock.side_door");
    home.configure("[safety]\nblocked_entities = ['lock.*']");
    is_due();
    home.refused("schedule-ctl tick", 1).says("block list");
}

#[test]
fn a_fade_arrives_through_a_restart_and_leaves_a_changed_light_alone() {
    let home = Home::new();
    let brightness = |light: &str| home.attribute(light, "brightness");
    home.turn("off", &["light.bed_light", "light.bedroom_lamp"]);
    home.refused("schedule-ctl fade bedroom --to 10 --over 1h", 1).says("--from");
    home.refused("schedule-ctl fade porch --to 10 --over 1h", 2);

    home.ok("schedule-ctl fade bedroom --from 100 --to 20 --over 2s");
    assert_eq!(brightness("light.bed_light"), 255);
    home.call("light.turn_on", json!({"entity_id": "light.bedroom_lamp", "brightness": 7}));
    let first = home.serve();
    eventually("it has begun", || brightness("light.bed_light") != 255);
    drop(first);
    let _second = home.serve();
    eventually("it has arrived", || brightness("light.bed_light") == 51);
    assert_eq!(brightness("light.bedroom_lamp"), 7);
}

#[test]
fn slips_in_the_file_are_reported() {
    let home = Home::new();
    let job = |verb: &str, more: Value| {
        let mut job = json!({"id": verb, "tz": "UTC", "when": {"kind": "cron", "expression": "* * * * *"}, "command": ["ha-ctl", verb, "porch"]});
        job.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        job
    };
    let wall = json!({"when": {"kind": "once", "at": "2035-01-01T17:00"}});
    let jobs = json!([job("on", json!({"disable": true})), job("onn", json!({"comment": "x"})), job("off", wall)]);
    home.write("homeai-data/jobs.json", &jobs.to_string());
    assert_eq!(home.ok("schedule-ctl list").says("`disabled`").says("an offset").column(2), ["invalid"; 3]);
    home.ok("schedule-ctl show off").prints("an offset");
    home.ok("schedule-ctl remove off").prints("ha-ctl off porch");
    assert_eq!(home.ok("schedule-ctl list").column(0), ["onn", "on"]);
}

#[test]
fn a_job_whose_routine_has_gone_is_invalid() {
    let home = Home::new();
    home.write("homeai-data/routines/nap.json", r#"[{"type": "delay", "seconds": 1}]"#);
    home.ok("schedule-ctl add --every 1h --name rest --routine nap");
    home.ok("routine-ctl delete-routine nap");
    let job = home.ok("schedule-ctl list --json").json()[0].take();
    assert_eq!([&job["state"], &job["problem"]], ["invalid", "there is no routine \"nap\""]);
    home.run("homeai doctor").exits(1).prints("there is no routine");
}

#[test]
fn a_dry_run_says_so_and_a_mistyped_flag_never_suggests_force() {
    let home = Home::new();
    home.ok("schedule-ctl add --every 1h --dry-run -- ha-ctl on porch").prints("dry_run").says("no job was added");
    home.ok("schedule-ctl add --every 1h --name porch -- ha-ctl on porch");
    home.refused("schedule-ctl run porch --dry-run", 0).says("was not run");
    for line in ["schedule-ctl run porch --for 20m", "ha-ctl unlock door --forc", "routine-ctl run x --fore"] {
        assert!(!home.refused(line, 2).stderr.contains("--force"), "{line}");
    }
}

#[test]
fn a_time_that_cannot_be_stored_is_refused_and_a_stored_one_is_listed() {
    let home = Home::new();
    home.ok("calendar-ctl remind Tea --at 'in 1 hour'");
    let before = home.read("homeai-data/reminders.json");
    for line in [
        "calendar-ctl remind x --at END",
        "calendar-ctl snooze Tea --until END",
        "schedule-ctl add --at END -- ha-ctl on porch",
        "schedule-ctl pause --until END",
    ] {
        home.run(&line.replace("END", "9999-12-31T23:59:59Z")).exits(2);
    }
    assert!(home.read("homeai-data/reminders.json") == before && !home.path("homeai-data/jobs.json").exists());

    home.write("homeai-data/reminders.json", r#"[{"message": "Far", "due_at": "+10000-01-01T00:59:59+01:00"}]"#);
    home.ok("calendar-ctl reminders").prints("invalid").prints("+10000");
    home.ok("calendar-ctl cancel-reminder Far");
    home.ok("schedule-ctl tick");
}

#[test]
fn a_change_of_the_houses_zone_is_noticed() {
    let home = Home::new();
    home.ok("ha-ctl test");
    let outdated = home.read("homeai-data/house.json").replace("Europe/Berlin", "Asia/Tokyo");
    for line in [
        "calendar-ctl remind Tea --at '2035-01-05 17:00' --json",
        "schedule-ctl add --at '2035-01-05 17:00' --json -- ha-ctl on porch",
        "ha-ctl history light.porch --json",
    ] {
        home.write("homeai-data/house.json", &outdated);
        let ran = home.ok(line).says("changed from Asia/Tokyo to Europe/Berlin");
        assert!(!ran.stdout.contains("+09:00"), "{ran:?}");
    }
}

#[test]
fn a_run_that_was_cut_off_is_recorded_and_a_pause_shows_on_new_jobs() {
    let home = Home::new();
    home.write("homeai-data/routines/slow.json", r#"[{"type": "delay", "seconds": 600}]"#);
    let daemon = home.serve();
    home.ok("schedule-ctl add --at 'in 1 second' --name nap --routine slow");
    let last = || home.ok("schedule-ctl show nap --json").json()["last"].take();
    eventually("it has started", || last() == "started");
    home.ok("schedule-ctl tick");
    assert_eq!(last(), "started");
    drop(daemon);
    home.ok("schedule-ctl tick");
    assert_eq!([last(), history(&home)[0]["status"].take()], ["interrupted", "interrupted"]);

    home.ok("schedule-ctl pause --until 'in 3 days'");
    home.ok("schedule-ctl add --every 1h -- ha-ctl on porch").prints("state\tpaused");
    home.write("homeai-data/routines/outer.json", r#"[{"type": "command", "cmd": "routine-ctl run slow"}]"#);
    home.ok("routine-ctl delete-routine slow").says("job nap, routine outer");
}

#[test]
fn announcements_are_fit_to_be_spoken() {
    let (home, heard) = listening_home();
    home.ok("calendar-ctl remind Tea --at '2035-03-19 17:00'");
    for (name, command, text) in [
        ("A", "ha-ctl state binary_sensor.skylight", "A: Skylight is on"),
        ("B", "calendar-ctl reminders", "B: Tea, on Monday 19 March at 5:00 PM"),
    ] {
        home.ok(&format!("schedule-ctl add --every 1h --name {name} --announce -- {command}"));
        home.ok(&format!("schedule-ctl run {name}"));
        assert_eq!(next_text(&heard), text);
    }
    home.ok("calendar-ctl cancel-reminder Tea").prints("cancelled");
}

#[test]
fn history_takes_a_name_as_the_other_commands_do() {
    let home = Home::new();
    home.ok("schedule-ctl add --every 1h --name 'Küche light' -- ha-ctl state light.porch");
    home.ok("schedule-ctl run KÜCHE-light");
    home.ok("schedule-ctl history KÜCHE-light").prints("done");
}
