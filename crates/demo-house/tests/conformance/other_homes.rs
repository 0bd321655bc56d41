//! What only the demo house does: serve a home that is given by names alone, and stop when dropped.

use std::net::TcpStream;

use demo_house::{House, Server};
use serde_json::json;

use crate::client::{Site, assert_includes, call};

#[test]
fn a_home_given_by_names_alone_obeys() {
    let cases = [
        ("light", "turn_on", "on"),
        ("switch", "toggle", "on"),
        ("fan", "turn_on", "on"),
        ("climate", "turn_off", "off"),
        ("cover", "open_cover", "open"),
        ("valve", "open_valve", "open"),
        ("lock", "unlock", "unlocked"),
        ("media_player", "turn_off", "off"),
        ("vacuum", "start", "cleaning"),
        ("lawn_mower", "start_mowing", "mowing"),
        ("script", "turn_on", "off"),
    ];
    let entities = cases.map(|(domain, ..)| {
        json!({"entity_id": format!("{domain}.x"), "name": "X", "area_id": "den", "aliases": [], "device_class": null})
    });
    let home =
        json!({"id": "h", "areas": [{"area_id": "den", "name": "Den", "floor": "Top Floor"}], "entities": entities});
    let house = House::from_json(&home.to_string()).unwrap();
    let server = Server::start(house.with_device_delay(Default::default())).unwrap();
    let site = Site::of(&server);
    let mut socket = site.user();
    for (domain, service, state) in cases {
        socket.call(&format!("{domain}.{service}"), json!({"floor_id": "top_floor"}));
        site.await_state(&format!("{domain}.x"), state);
    }
    assert!(site.entity("script.x")["attributes"]["last_triggered"].is_string());
}

#[test]
fn a_group_that_contains_itself_is_an_error() {
    let group = json!({"entity_id": "switch.x", "platform": "group", "attributes": {"entity_id": ["switch.x"]}});
    let server = Server::start(House::from_json(&json!({"entities": [group]}).to_string()).unwrap()).unwrap();
    let answer = Site::of(&server).user().ask("call_service", call("switch.turn_on", json!({"entity_id": "switch.x"})));
    assert_includes(&answer, json!({"error": {"message": "Recursion detected"}}));
}

#[test]
fn dropping_the_server_ends_running_calls_and_connections() {
    let server = Server::start(House::for_tests()).unwrap();
    let site = Site::of(&server);
    let mut idle = TcpStream::connect(site.url.trim_start_matches("http://")).unwrap();
    site.user().act("script.turn_on", "script.slow");
    drop(server);
    assert!(matches!(std::io::Read::read(&mut idle, &mut [0]), Ok(0) | Err(_)));
}
