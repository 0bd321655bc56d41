//! The daemon or a client dies, hangs or is slow.

use std::io::{BufRead, BufReader};

use rustix::process::Signal;
use serde_json::json;

use super::{spawn, watch};
use crate::support::{Fault, Home, eventually};

#[test]
fn a_killed_daemon_leaves_a_socket_that_harms_nobody() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    drop(home.serve());
    assert!(home.path("homeai-data/.daemon.sock").exists());
    home.ok("ha-ctl toggle light.porch").prints("changed");
    let daemon = home.serve();
    home.ok("ha-ctl toggle light.porch").prints("changed");
    assert_eq!(home.commands_served(), 1);
    drop(daemon);
    assert_eq!((home.tap.take().writes.len(), home.state("light.porch")), (2, json!("off")));
}

#[test]
fn a_write_that_the_daemon_has_taken_is_not_sent_again() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let daemon = home.serve();
    home.tap.break_after_a_write(Fault::Silence);
    let toggle = spawn(&home, "ha-ctl toggle light.porch --timeout 60s");
    eventually("the write has arrived", || home.state("light.porch") == "on");
    drop(daemon);
    let ended = toggle.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(7), "{ended:?}");
    assert_eq!(home.tap.take().writes.len(), 1);
    home.ok("ha-ctl log").prints("light.porch");
}

#[test]
fn a_frozen_daemon_does_not_run_a_write_that_its_client_has_run() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let mut daemon = home.serve();
    daemon.signal(Signal::STOP);
    home.ok("ha-ctl toggle light.porch").prints("changed");
    daemon.signal(Signal::CONT);
    eventually("the daemon has seen the request", || home.commands_served() == 1);
    daemon.signal(Signal::TERM);
    eventually("the daemon has ended", || daemon.has_ended());
    assert!(!home.path("homeai-data/.daemon.sock").exists());
    assert_eq!((home.tap.take().writes.len(), home.state("light.porch")), (1, json!("on")));
}

#[test]
fn of_two_daemons_that_start_at_once_one_serves() {
    let home = Home::new();
    let mut daemons = [home.start_daemon(), home.start_daemon()];
    eventually("one has given up", || daemons.iter_mut().any(|daemon| daemon.has_ended()));
    eventually("the other serves", || super::is_connected(&home));
    home.ok("ha-ctl list light");
    assert_eq!(home.commands_served(), 1);
}

#[test]
fn a_watch_goes_on_when_the_daemon_goes() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let daemon = home.serve();
    let mut watcher = watch(&home, "light.porch --count 2");
    let mut changes = BufReader::new(watcher.stdout.take().unwrap()).lines();
    home.call("input_button.press", json!({"entity_id": "input_button.chime"}));
    home.turn("on", &["light.porch"]);
    assert!(changes.next().unwrap().unwrap().contains(r#""after":"on""#));
    drop(daemon);
    let mut notes = BufReader::new(watcher.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("after a gap"));
    home.turn("off", &["light.porch"]);
    assert!(changes.next().unwrap().unwrap().contains(r#""after":"off""#));
    assert!(watcher.wait().unwrap().success());
}

#[test]
fn a_routine_stops_when_its_client_is_killed() {
    let home = Home::new();
    home.turn("off", &["light.porch", "light.office_lamp", "switch.coffee_maker"]);
    let steps = ["on light.porch", "wait light.office_lamp on", "on switch.coffee_maker"];
    let steps = steps.map(|words| json!({"type": "ha", "cmd": words}));
    home.ok(&format!("routine-ctl create-routine slow --steps '{}'", json!(steps)));
    let mut daemon = home.serve();
    let mut run = spawn(&home, "routine-ctl run slow");
    eventually("the first step has run", || home.state("light.porch") == "on");
    run.kill().unwrap();
    run.wait().unwrap();
    home.turn("on", &["light.office_lamp"]);
    // A daemon that is told to stop first lets its commands end.
    daemon.signal(Signal::TERM);
    eventually("the daemon has ended", || daemon.has_ended());
    assert_eq!((home.tap.take().writes.len(), home.state("switch.coffee_maker")), (1, json!("off")));
}

#[test]
fn fifty_clients_are_served_while_one_waits_and_one_does_not_read() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let memories: String =
        (0..3000).map(|n| json!({"content": format!("{n} {}", "x".repeat(300))}).to_string() + "\n").collect();
    home.write("many.jsonl", &memories);
    home.ok(&format!("memory-ctl import {}", home.path("many.jsonl").display()));
    let _daemon = home.serve();
    let mut stuck = spawn(&home, "memory-ctl export");
    let mut waiting = spawn(&home, "ha-ctl wait light.porch on --timeout 60s");
    eventually("both have begun", || home.commands_served() == 2);

    let clients: Vec<_> = (0..50).map(|_| spawn(&home, "ha-ctl state 'porch light'")).collect();
    for client in clients {
        let ended = client.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&ended.stdout).contains(r#""state":"off""#), "{ended:?}");
    }
    home.ok("ha-ctl on light.porch");
    assert!(waiting.wait().unwrap().success());
    assert_eq!(home.commands_served(), 53);
    assert_eq!(BufReader::new(stuck.stdout.take().unwrap()).lines().count(), 3000);
    assert!(stuck.wait().unwrap().success());
}
