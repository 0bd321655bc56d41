//! Work that fails with nobody watching: what is tried again, and how the owner hears of the rest.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::listening_home;
use crate::support::{Fault, Finished, Home, eventually, serve};

const JOBS: &str = "homeai-data/jobs.json";

/// A job that was due some seconds ago.
fn job(id: &str, seconds_ago: i64, line: &str) -> Value {
    let when = json!({"kind": "once", "at": Utc::now() - TimeDelta::seconds(seconds_ago)});
    json!({"id": id, "tz": "UTC", "when": when, "command": shlex::split(line).unwrap()})
}

fn new_home(jobs: &[Value]) -> Home {
    let home = Home::new();
    home.configure("timezone = 'Europe/Berlin'");
    home.turn("off", &["light.porch", "light.bed_light"]);
    home.write(JOBS, &json!(jobs).to_string());
    home
}

/// Runs a command line against a house that hangs up on everybody.
fn while_down(home: &mut Home, line: &str) -> Finished {
    let ran = home.set("HA_URL", &format!("http://127.0.0.1:{}", serve(drop))).run(line);
    home.set("HA_URL", &home.tap.url());
    ran
}

/// The address of a relay through which the house says that it is not running.
fn restarting_house(home: &Home) -> String {
    let upstream = home.tap.port();
    let port = serve(move |client| {
        let server = TcpStream::connect(("127.0.0.1", upstream)).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| (std::io::copy(&mut &client, &mut &server), server.shutdown(Shutdown::Both)));
            let mut buffer = vec![0; 1 << 20];
            while let Ok(length @ 1..) = (&server).read(&mut buffer) {
                if let Some(at) = buffer[..length].windows(7).position(|word| word == b"RUNNING") {
                    buffer[at..at + 7].copy_from_slice(b"STOPPED");
                }
                let _ = (&client).write_all(&buffer[..length]);
            }
        });
    });
    format!("http://127.0.0.1:{port}")
}

/// Ends the pause before the next try of these jobs.
fn hurry(home: &Home, ids: &[&str]) {
    let mut jobs: Vec<Value> = serde_json::from_str(&home.read(JOBS)).unwrap();
    for job in jobs.iter_mut().filter(|job| job["retry"].is_object()) {
        let is_meant = ids.iter().any(|id| job["id"] == *id);
        job["retry"]["at"] = json!(Utc::now() + TimeDelta::hours(if is_meant { -1 } else { 1 }));
    }
    home.write(JOBS, &json!(jobs).to_string());
}

/// The messages that the house has been given since the last look.
fn messages(home: &Home) -> Vec<String> {
    let writes = home.tap.take().writes;
    writes.iter().filter_map(|write| Some(write["service_data"]["message"].as_str()?.to_owned())).collect()
}

#[test]
fn a_failed_job_reaches_the_owner_and_shows_until_it_is_dismissed() {
    let home = new_home(&[job("hall", 1, "ha-ctl on light.gone")]);
    home.run("schedule-ctl tick").exits(1);
    let told = messages(&home);
    assert!(told.len() == 1 && told[0].starts_with("The job \"ha-ctl on light.gone\" failed"), "{told:?}");
    home.ok("schedule-ctl tick");
    assert!(messages(&home).is_empty());

    let lines = ["homeai doctor", "homeai doctor --json", "ha-ctl overview", "ha-ctl overview --json"];
    for line in lines.into_iter().chain(["schedule-ctl failures"]) {
        home.run(line).prints("light.gone");
    }
    home.run("schedule-ctl dismiss other").exits(5);
    home.ok("schedule-ctl dismiss hall");
    for line in lines {
        assert!(!home.run(line).stdout.contains("light.gone"), "{line}");
    }
}

#[test]
fn an_alert_waits_for_the_house_survives_a_wrong_route_and_holds_no_memory() {
    let mut home = new_home(&[job("a", 600, "memory-ctl search kite"), job("b", 1, "memory-ctl delete kite")]);
    home.configure("timezone = 'UTC'\n[speech]\nnotify = 'notify.nobody'");
    while_down(&mut home, "schedule-ctl tick").exits(1);
    let mut file: Value = serde_json::from_str(&home.read("homeai-data/failures.json")).unwrap();
    assert!(!file.to_string().contains("kite"), "{file}");
    file["failures"].as_array_mut().unwrap().iter_mut().for_each(|failure| failure["notify_at"] = json!(Utc::now()));
    home.write("homeai-data/failures.json", &file.to_string());

    home.ok("schedule-ctl tick");
    let told = messages(&home);
    assert!(told.len() == 1 && told[0].lines().count() == 2 && told[0].contains("missed"), "{told:?}");
}

#[test]
fn a_job_that_sent_nothing_is_tried_again() {
    let mut home = new_home(&[job("porch", 1, "ha-ctl toggle light.porch")]);
    while_down(&mut home, "schedule-ctl tick").exits(1).says("to be tried again");
    assert_eq!(home.ok("schedule-ctl list").column(2), ["retrying"]);
    hurry(&home, &["porch"]);
    home.ok("schedule-ctl tick").prints("done");
    home.ok("schedule-ctl tick");
    assert_eq!((home.tap.take().writes.len(), home.state("light.porch")), (1, json!("on")));
    assert_eq!(home.ok("schedule-ctl failures").stdout, "");
}

#[test]
fn a_job_is_not_tried_again_if_its_write_may_have_left_or_its_token_is_refused() {
    let home = new_home(&[job("porch", 1, "ha-ctl toggle light.porch")]);
    home.tap.break_after_a_write(Fault::Cut);
    home.run("schedule-ctl tick").exits(1);
    assert_eq!(home.ok("schedule-ctl list").column(2), ["finished"]);

    let mut home = Home::with_house(demo_house::House::for_tests());
    home.write(JOBS, &json!([job("porch", 1, "ha-ctl toggle light.porch")]).to_string());
    home.set("HA_TOKEN", "wrong").run("schedule-ctl tick").exits(1);
    assert_eq!(home.ok("schedule-ctl list").column(2), ["finished"]);
}

#[test]
fn a_retry_never_overrules_a_later_write() {
    for order in [&[&["early"][..], &["late"]][..], &[&["late"], &["early"]], &[&["early", "late"]]] {
        let mut home =
            new_home(&[job("early", 20, "ha-ctl on light.porch"), job("late", 10, "ha-ctl off light.porch")]);
        while_down(&mut home, "schedule-ctl tick").exits(1);
        for ids in order {
            hurry(&home, ids);
            home.run("schedule-ctl tick");
        }
        assert_eq!(home.state("light.porch"), "off", "{order:?}");
        assert_eq!(home.ok("schedule-ctl show late --json").json()["last"], "done");
    }

    let mut home = new_home(&[job("early", 20, "ha-ctl on light.porch")]);
    while_down(&mut home, "schedule-ctl tick").exits(1);
    home.ok("ha-ctl off light.porch");
    hurry(&home, &["early"]);
    home.run("schedule-ctl tick").exits(1).says("`ha-ctl off light.porch` has set light.porch since");
}

#[test]
fn a_routine_goes_on_from_the_step_that_was_not_sent() {
    let home = new_home(&[job("night", 1, "routine-ctl run night")]);
    let steps = json!([
        {"type": "ha", "cmd": "toggle light.porch"},
        {"type": "tts", "text": "Good night"},
        {"type": "ha", "cmd": "toggle light.bed_light"},
    ]);
    home.write("homeai-data/routines/night.json", &steps.to_string());
    // The server hangs up during the TLS handshake, so the text never leaves.
    home.configure(&format!("timezone = 'UTC'\n[speech]\nurl = 'https://127.0.0.1:{}/tts'", serve(drop)));
    home.run("schedule-ctl tick").exits(1).says("to be tried again: step 2");

    let (speech, heard) = crate::support::bridge(|| 200);
    home.configure(&speech);
    hurry(&home, &["night"]);
    home.ok("schedule-ctl tick");
    assert_eq!([home.state("light.porch"), home.state("light.bed_light")], ["on", "on"]);
    assert_eq!(heard.try_iter().count(), 1);
}

#[test]
fn a_detached_routine_that_fails_or_is_killed_is_reported() {
    let home = new_home(&[]);
    let wait = json!([{"type": "ha", "cmd": "wait light.porch on --timeout 0.1"}]);
    home.write("homeai-data/routines/late.json", &wait.to_string());
    home.ok("routine-ctl run late --detach");
    eventually("the owner is told", || home.ok("schedule-ctl failures --json").json()[0]["notified"].is_string());
    assert!(messages(&home)[0].starts_with("The routine \"late\" failed: step 1"));

    let step = json!({"step": "1", "command": "wait 1 s", "status": "pending"});
    home.write("homeai-data/routines/nap.json", &wait.to_string());
    let report = json!({"routine": "nap", "started": "2020-01-01T00:00:00Z", "steps": [step]});
    home.write("homeai-data/routines/.runs/nap.json", &report.to_string());
    home.ok("schedule-ctl tick");
    home.ok("schedule-ctl tick");
    assert_eq!(
        messages(&home),
        ["The routine \"nap\" failed: its process ended while it ran, so it may be done in part"]
    );
}

#[test]
fn one_tick_does_everything_that_is_due() {
    let (home, heard) = listening_home();
    let jobs: Vec<_> = (0..110).map(|n| job(&format!("j{n}"), 1, "schedule-ctl failures")).collect();
    let reminders: Vec<_> = (0..60).map(|n| json!({"message": format!("r{n}"), "due_at": Utc::now()})).collect();
    home.write(JOBS, &json!(jobs).to_string());
    home.write("homeai-data/reminders.json", &json!(reminders).to_string());
    assert_eq!(home.ok("schedule-ctl tick").column(3), ["done"; 170]);
    assert_eq!(heard.try_iter().count(), 60);
}

#[test]
fn a_job_waits_for_devices_that_a_restarting_house_has_not_loaded() {
    let entities = json!({"entities": [{"entity_id": "light.shed", "state": "unavailable"}]});
    let mut home = Home::with_house(demo_house::House::from_json(&entities.to_string()).unwrap());
    let jobs = json!([job("away", 1, "ha-ctl on light.shed"), job("missing", 1, "ha-ctl on light.gone")]);
    home.write(JOBS, &jobs.to_string());
    let url = restarting_house(&home);
    home.set("HA_URL", &url).refused("schedule-ctl tick", 1);
    assert_eq!(home.ok("schedule-ctl list").column(2), ["retrying"; 2]);
}
