//! The server restarts, hangs, drops the connection or floods it. No stale answer is given, and the mirror recovers.

use std::time::Duration;

use serde_json::json;

use super::is_connected;
use crate::support::{Home, eventually};

fn porch(home: &Home) -> serde_json::Value {
    home.ok("ha-ctl state light.porch").json()["state"].take()
}

fn wait_for_rebuild(home: &Home, built: &serde_json::Value) {
    eventually("the mirror is rebuilt", || {
        let mirror = &home.daemon_status()["mirror"];
        mirror["connected"] == true && mirror["built"] != *built
    });
}

#[test]
fn a_change_while_the_connection_is_lost_is_seen() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let _daemon = home.serve();
    let built = home.daemon_status()["mirror"]["built"].take();
    home.tap.cut();
    home.turn("on", &["light.porch"]);
    assert_eq!(porch(&home), "on");
    wait_for_rebuild(&home, &built);
    home.tap.take();
    assert_eq!((porch(&home), home.tap.take().connections), (json!("on"), 0));
}

#[test]
fn a_write_is_judged_from_the_state_that_it_found_and_not_from_one_that_lagged() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let _daemon = home.serve();
    home.tap.delay_answers(Duration::from_millis(200));
    home.catch_up();
    home.turn("on", &["light.porch"]);
    let result = home.ok("ha-ctl toggle light.porch --json").json()["results"][0].take();
    assert_eq!((&result["before"], &result["after"]), (&json!("on"), &json!("off")), "{result}");
}

#[test]
fn a_connection_that_has_gone_silent_is_not_trusted() {
    let home = Home::new();
    home.configure("[server]\ntimeout = '3s'");
    home.turn("off", &["light.porch"]);
    let _daemon = home.serve();
    let built = home.daemon_status()["mirror"]["built"].take();
    home.tap.silence_open_connections();
    home.turn("on", &["light.porch"]);
    // This is how long the mirror is trusted without a word from the server.
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(porch(&home), "on");
    wait_for_rebuild(&home, &built);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_frozen_server_gives_an_error_and_no_old_state() {
    let home = Home::new();
    home.configure("[server]\ntimeout = '1s'");
    let _daemon = home.serve();
    let frozen = home.freeze_server();
    std::thread::sleep(Duration::from_secs(1));
    home.run("ha-ctl state light.porch").exits(6);
    home.run("ha-ctl toggle light.porch").exits(6);
    drop(frozen);
    assert!(home.tap.take().writes.is_empty());
    eventually("the mirror is connected", || is_connected(&home));
    home.configure("");
    assert_eq!(porch(&home), home.state("light.porch"));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_revoked_token_ends_the_answers_and_is_not_tried_again() {
    let mut home = Home::new();
    let name = format!("mirror {}", std::process::id());
    let token = home.ask(json!({"type": "auth/long_lived_access_token", "client_name": name, "lifespan": 1}));
    let _daemon = home.set("HA_TOKEN", token.as_str().unwrap()).serve();
    home.ok("ha-ctl state light.porch");
    let tokens = home.ask(json!({"type": "auth/refresh_tokens"}));
    let id = &tokens.as_array().unwrap().iter().find(|token| token["client_name"] == name).unwrap()["id"];
    home.ask(json!({"type": "auth/delete_refresh_token", "refresh_token_id": id}));

    let problem = || home.daemon_status()["mirror"]["problem"].take();
    eventually("the mirror has been refused", || {
        problem().as_str().is_some_and(|why| why.contains("refused the token"))
    });
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(home.tap.take().failed_logins, 1);
    home.run("ha-ctl state light.porch").exits(6).says("refused the token");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn ten_thousand_events_at_once_leave_no_stale_state() {
    let home = Home::new();
    let _daemon = home.serve();
    home.call("test_house.flood", json!({"entity_id": "sensor.flood", "count": 10_000}));
    assert_eq!(home.ok("ha-ctl state sensor.flood").json()["state"], "10000");
    eventually("the mirror is connected", || is_connected(&home));
    assert_eq!(home.ok("ha-ctl state sensor.flood").json()["state"], "10000");
    home.send(net::Method::DELETE, "/api/states/sensor.flood", &json!({}));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_forged_removal_hides_no_entity() {
    let home = Home::new();
    let _daemon = home.serve();
    let event = json!({"entity_id": "lock.front_door", "old_state": null, "new_state": null});
    home.send(net::Method::POST, "/api/events/state_changed", &event);
    home.catch_up();
    home.ok("ha-ctl list lock").prints("lock.front_door");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn the_mirror_is_rebuilt_after_a_restart() {
    let home = Home::new();
    home.send(net::Method::POST, "/api/states/sensor.until_restart", &json!({"state": "here"}));
    let _daemon = home.serve();
    home.ok("ha-ctl state sensor.until_restart");
    let built = home.daemon_status()["mirror"]["built"].take();
    home.restart_server();
    wait_for_rebuild(&home, &built);
    home.run("ha-ctl state sensor.until_restart").exits(5);
    home.ok("ha-ctl toggle 'porch light'");
    let own = home.command("ha-ctl list light").env("HOMEAI_DIRECT", "1").output().unwrap();
    home.catch_up();
    assert_eq!(home.command("ha-ctl list light").output().unwrap(), own);
}
