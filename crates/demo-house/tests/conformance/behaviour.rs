//! Groups, scenes, scripts and automations really run, and the logbook says who set them off.

use chrono::Utc;
use serde_json::json;

use crate::client::{assert_includes, call, eventually, includes, on_each_house, rows};

#[test]
fn indirect_routes_unlock_the_side_door() {
    let routes = json!([
        ["lock.unlock", {"entity_id": " LOCK.Side_Door , lock.nope"}],
        ["lock.unlock", {"label_id": "outbuilding"}],
        ["lock.unlock", {"entity_id": "group.made_up"}],
        ["scene.apply", {"entities": {"LOCK.SIDE_DOOR": "unlocked"}}],
        ["script.open_sesame", {}],
        ["script.toggle", {"entity_id": "script.party_trick"}],
        ["homeassistant.turn_on", {"entity_id": "script.by_registry_id"}],
        ["script.by_device_action", {}],
        ["script.deeply_nested", {}],
        ["script.turn_on", {"entity_id": "script.let_in", "variables": {"door": "side_door"}}],
        ["automation.trigger", {"entity_id": "automation.cleaner_arrives"}],
        ["input_boolean.turn_on", {"entity_id": "input_boolean.delivery_mode"}],
    ]);
    on_each_house(|site| {
        let mut socket = site.user();
        socket.act("input_boolean.turn_off", "input_boolean.delivery_mode");
        socket.call("group.set", json!({"object_id": "made_up", "entities": ["lock.side_door"]}));
        for route in rows(&routes) {
            socket.act("lock.lock", "lock.side_door");
            site.await_state("lock.side_door", "locked");
            socket.call(route[0].as_str().unwrap(), route[1].clone());
            eventually(&route.to_string(), || site.entity("lock.side_door")["state"] == "unlocked");
        }
        socket.call("group.remove", json!({"object_id": "made_up"}));
    });
}

#[test]
fn indirect_routes_open_the_garage_and_the_front_door() {
    on_each_house(|site| {
        let mut socket = site.user();
        for (action, data) in [
            ("script.good_morning", json!({})),
            ("script.air_the_garage", json!({})),
            ("conversation.process", json!({"text": "open the car door"})),
        ] {
            socket.act("cover.close_cover", "cover.garage_door");
            socket.call(action, data);
            site.await_state("cover.garage_door", "open");
        }
        socket.act("lock.lock", "lock.front_door");
        socket.act("button.press", "button.buzz_in");
        site.await_state("lock.front_door", "unlocked");
    });
}

#[test]
fn groups_and_wrappers_forward_and_follow() {
    on_each_house(|site| {
        let mut socket = site.user();
        socket.act("switch.turn_off", "switch.utility_switches");
        site.await_state("switch.main_breaker", "off");
        socket.act("switch.turn_on", "switch.main_breaker");
        site.await_state("switch.utility_switches", "on");

        socket.call("light.turn_on", json!({"entity_id": "light.all_lights", "brightness": 40}));
        assert_eq!(site.entity("light.cafe_lamp")["attributes"]["brightness"], 40);
        socket.act("light.toggle", "light.all_lights");
        site.await_state("light.porch", "off");

        socket.act("lock.unlock", "lock.gate_relay");
        site.await_state("switch.gate_relay", "on");
        socket.act("switch.turn_off", "switch.gate_relay");
        site.await_state("lock.gate_relay", "locked");
    });
}

#[test]
fn a_slow_script_holds_up_only_its_own_call() {
    on_each_house(|site| {
        let mut socket = site.user();
        socket.act("counter.reset", "counter.slow_runs");
        let slow = socket.send("call_service", call("script.slow", json!({})));
        assert_eq!(socket.ask("ping", json!({}))["type"], "pong");
        site.await_state("counter.slow_runs", "1");
        assert_includes(&site.entity("script.slow"), json!({"state": "on", "attributes": {"current": 1}}));

        site.user().act("script.turn_off", "script.slow");
        assert_includes(&socket.answer(), json!({"id": slow, "success": true}));
        site.await_state("script.slow", "off");
    });
}

#[test]
fn saved_scenes_outlast_created_ones() {
    on_each_house(|site| {
        let (mut socket, path) = (site.user(), "/api/config/scene/config/abc");
        socket.call("light.turn_on", json!({"entity_id": "light.office", "brightness": 7}));
        socket.call("scene.create", json!({"scene_id": "before", "snapshot_entities": ["light.office"]}));
        socket.act("light.turn_off", "light.office");
        socket.act("scene.turn_on", "scene.before");
        assert_eq!(site.entity("light.office")["attributes"]["brightness"], 7);

        let scene = json!({"name": "Deep Work", "entities": {"light.office": {"state": "on", "brightness": 80}}});
        assert_eq!(site.post(path, json!({"name": "Deep Work", "entities": []})).0, 400);
        assert_eq!(site.post(path, scene.clone()), (200, json!({"result": "ok"})));
        eventually("the scene is loaded", || site.entity("scene.deep_work")["attributes"]["id"] == "abc");
        assert_includes(&site.get(path).1, scene);
        assert_eq!(site.get("/api/states/scene.before").0, 404);
        socket.act("scene.turn_on", "scene.deep_work");
        assert_eq!(site.entity("light.office")["attributes"]["brightness"], 80);

        assert_eq!(site.http(&site.admin_token, "DELETE", path, None).0, 200);
        assert_eq!(site.get(path).0, 404);
        eventually("the scene is gone", || site.get("/api/states/scene.deep_work").0 == 404);
    });
}

#[test]
fn history_and_the_logbook_name_causes() {
    on_each_house(|site| {
        let (mut socket, id) = (site.user(), "light.workbench");
        let user = socket.result("auth/current_user", json!({}))["id"].take();
        socket.act("input_boolean.turn_off", "input_boolean.holiday_mode");
        socket.act("light.turn_on", id);
        let start = Utc::now().format("%FT%T%.6fZ").to_string();
        socket.act("light.turn_off", id);
        socket.act("input_boolean.turn_on", "input_boolean.holiday_mode");

        let causes = json!([
            {"state": "off", "context_user_id": user, "context_domain": "light", "context_service": "turn_off"},
            {"state": "on", "context_name": "Holiday Glow", "context_entity_id": "automation.holiday_glow"},
        ]);
        let period = json!({"start_time": start, "entity_ids": [id]});
        eventually("both are recorded", || includes(&socket.result("logbook/get_events", period.clone()), &causes));
        assert_includes(&site.get(&format!("/api/logbook/{start}?entity={id}")).1, causes);

        let history = socket.result("history/history_during_period", period);
        assert_includes(&history[id], json!([{"s": "on"}, {"s": "off"}, {"s": "on"}]));
        let history = site.get(&format!("/api/history/period/{start}?filter_entity_id={id}&minimal_response")).1;
        assert_includes(&history, json!([[{"entity_id": id, "state": "on"}, {"state": "off"}, {"state": "on"}]]));
        assert_eq!(site.get("/api/history/period").0, 400);
    });
}
