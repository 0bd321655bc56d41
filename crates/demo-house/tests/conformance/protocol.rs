//! Logging in, admin rules, refusals and subscriptions.

use serde_json::json;

use crate::client::{assert_includes, call, on_each_house, rows};

#[test]
fn a_bad_token_is_refused_and_reported_to_the_owner() {
    on_each_house(|site| {
        site.admin().call("persistent_notification.dismiss_all", json!({}));
        assert_eq!(site.http("wrong", "GET", "/api/", None), (401, json!("401: Unauthorized")));
        let notifications = site.admin().result("persistent_notification/get", json!({}));
        assert_includes(&notifications, json!([{"notification_id": "http-login"}]));

        let mut socket = site.connect("wrong");
        socket.send("ping", json!({}));
        assert_eq!(socket.receive()["type"], "auth_required");
        assert_eq!(socket.receive()["type"], "auth_invalid");
    });
}

#[test]
fn rest_reads() {
    on_each_house(|site| {
        assert_eq!(site.get("/api/"), (200, json!({"message": "API running."})));
        assert_eq!(site.get("/api"), (404, json!("404: Not Found")));
        assert_eq!(site.get("/api/states/light.nope"), (404, json!({"message": "Entity not found."})));
        assert_includes(&site.entity("LIGHT.Shed"), json!({"entity_id": "light.shed", "state": "unavailable"}));
        let config = json!({"time_zone": "Europe/Berlin", "state": "RUNNING", "version": "2026.11.0"});
        assert_includes(&site.get("/api/config").1, config);
        let services = site.get("/api/services").1;
        assert!(rows(&services).iter().any(|domain| domain["services"]["open_sesame"].is_object()));

        let camera = site.entity("camera.demo_camera");
        assert!(camera["attributes"]["entity_picture"].as_str().unwrap().contains("?token="));
        let (status, picture) = site.get("/api/camera_proxy/camera.demo_camera");
        assert!(status == 200 && picture.as_str().unwrap().len() > 1000);
        assert_eq!(site.get("/api/camera_proxy/camera.nope").0, 404);
    });
}

#[test]
fn a_resident_is_no_admin() {
    on_each_house(|site| {
        let mut user = site.user();
        assert_includes(&user.result("auth/current_user", json!({})), json!({"name": "Resident", "is_admin": false}));
        for (kind, fields) in [
            ("config/auth/list", json!({})),
            ("script/config", json!({"entity_id": "script.bedtime"})),
            ("automation/config", json!({"entity_id": "automation.guest_arrives"})),
            ("subscribe_events", json!({"event_type": "call_service"})),
        ] {
            assert_eq!(user.error_code(kind, fields.clone()), "unauthorized", "{kind}");
            site.admin().result(kind, fields);
        }
        assert_eq!(user.error_code("call_service", call("scene.reload", json!({}))), "home_assistant_error");
        assert_eq!(site.http(&site.user_token, "GET", "/api/config/scene/config/movie_mode", None).0, 401);
    });
}

#[test]
fn commands_need_known_types_and_rising_ids() {
    on_each_house(|site| {
        let mut socket = site.user();
        assert_eq!(socket.ask("ping", json!({})), json!({"id": 1, "type": "pong"}));
        assert_eq!(socket.error_code("nope", json!({})), "unknown_command");
        assert_eq!(socket.error_code("unsubscribe_events", json!({"subscription": 9})), "not_found");
        socket.send_raw(json!({"id": 1, "type": "ping"}));
        assert_eq!(socket.answer()["error"]["code"], "id_reuse");
    });
}

#[test]
fn refused_calls_say_why() {
    const FORMAT: &str = "invalid_format";
    const VALIDATION: &str = "service_validation_error";
    let cases = json!([
        ["light.nope", {}, "not_found", "Service light.nope not found."],
        ["cover.turn_on", {"entity_id": "cover.garage"}, "not_found", "cover.turn_on"],
        ["light.turn_on", {}, FORMAT, "at least one of ['entity_id', 'device_id'"],
        ["light.turn_on", {"entity_id": ["all"]}, FORMAT, "at 'entity_id'"],
        ["light.turn_on", {"entity_id": "light.*"}, FORMAT, "at 'entity_id'"],
        ["light.turn_on", {"entity_id": "light.office", "brightness": "x"}, FORMAT, "expected int at 'brightness'"],
        ["light.turn_on", {"entity_id": "light.office", "brightness_pct": 150}, FORMAT, "between 0 and 100 at 'brightness_pct'"],
        ["light.turn_on", {"entity_id": "light.office", "color_temp": 300}, FORMAT, "not a valid option"],
        ["light.turn_on", {"entity_id": "light.office", "rgb_color": "red"}, FORMAT, "at 'rgb_color"],
        ["light.turn_on", {"entity_id": "light.office", "brightness": 1, "brightness_pct": 1}, FORMAT, "group of exclusion"],
        ["homeassistant.turn_on", {"entity_id": "all"}, FORMAT, "invalid entity ID"],
        ["media_player.volume_set", {"entity_id": "media_player.jukebox", "volume_level": 50}, FORMAT, "at 'volume_level'"],
        ["media_player.play_media", {"entity_id": "media_player.jukebox", "media_content_id": "x"}, FORMAT, "media_content_type"],
        ["select.select_option", {"entity_id": "select.speed"}, FORMAT, "required key not provided at 'option'"],
        ["input_number.set_value", {"entity_id": "input_number.target_level", "value": 11}, FORMAT, "(range 0.0 - 10.0)"],
        ["number.set_value", {"entity_id": "number.volume", "value": 101}, VALIDATION, "outside valid range 0.0 - 100.0"],
        ["select.select_option", {"entity_id": "select.speed", "option": "x"}, VALIDATION, "Option x is not valid"],
        ["lock.open", {"entity_id": "group.entrance"}, VALIDATION, "Entity lock.front_door does not support action lock.open"],
        ["homeassistant.toggle", {"entity_id": "cover.pergola_roof"}, VALIDATION, "does not support action cover.toggle"],
        ["climate.set_temperature", {"entity_id": "climate.hvac", "temperature": 99}, VALIDATION, "Accepted range is 7 to 35"],
        ["climate.set_temperature", {"entity_id": "climate.ecobee", "temperature": 20}, VALIDATION, "does not support it"],
        ["climate.set_hvac_mode", {"entity_id": "climate.bedroom", "hvac_mode": "cool"}, VALIDATION, "Valid HVAC modes are: off, heat"],
        ["alarm_control_panel.alarm_arm_home", {"entity_id": "alarm_control_panel.security"}, VALIDATION, "Arming requires a code"],
        ["alarm_control_panel.alarm_disarm", {"entity_id": "alarm_control_panel.security", "code": "1"}, VALIDATION, "invalid_code"],
        ["todo.get_items", {"entity_id": "todo.shopping"}, VALIDATION, "must be called with return_response"],
    ]);
    on_each_house(|site| {
        let mut socket = site.user();
        for case in rows(&cases) {
            let action = case[0].as_str().unwrap();
            let error = socket.ask("call_service", call(action, case[1].clone()))["error"].take();
            assert_eq!(error["code"], case[2], "{case}: {error}");
            assert!(error["message"].as_str().unwrap().contains(case[3].as_str().unwrap()), "{case}: {error}");

            let (status, body) = site.post(&format!("/api/services/{}", action.replace('.', "/")), case[1].clone());
            assert_eq!((status, body["message"].is_string()), (400, case[2] == VALIDATION), "{case}: {body}");
        }
    });
}

#[test]
fn calls_that_move_nothing_still_succeed() {
    on_each_house(|site| {
        for (path, data) in [
            ("light/turn_on", json!({"entity_id": "light.nope"})),
            ("light/turn_on", json!({"entity_id": "light.shed"})),
            ("light/turn_on", json!({"entity_id": "light.deaf"})),
            ("light/turn_on", json!({"entity_id": "switch.coffee_maker"})),
            ("light/turn_on", json!({"area_id": "nowhere"})),
            ("lock/open", json!({"area_id": "workshop"})),
            ("homeassistant/turn_off", json!({"entity_id": "lock.side_door"})),
        ] {
            assert_eq!(site.post(&format!("/api/services/{path}"), data.clone()), (200, json!([])), "{data}");
        }
    });
}

#[test]
fn subscriptions_send_the_state_and_then_differences() {
    on_each_house(|site| {
        let mut socket = site.user();
        socket.act("light.turn_on", "light.workbench");
        socket.act("light.turn_off", "light.workbench");
        let id = socket.send("subscribe_entities", json!({"entity_ids": ["light.workbench"]}));
        socket.answer();
        assert_includes(&socket.event(), json!({"a": {"light.workbench": {"s": "off", "a": {"brightness": null}}}}));

        let result = socket.call("light.turn_on", json!({"entity_id": "light.workbench", "brightness": 9}));
        let added = json!({"s": "on", "a": {"brightness": 9}, "c": result["context"]["id"]});
        assert_includes(&socket.event(), json!({"c": {"light.workbench": {"+": added}}}));
        socket.call("light.turn_on", json!({"entity_id": "light.workbench", "brightness": 10}));
        let added = socket.event()["c"]["light.workbench"]["+"].take();
        assert!(added["s"].is_null() && added["lu"].is_f64(), "{added}");

        socket.result("unsubscribe_events", json!({"subscription": id}));
        socket.act("light.turn_off", "light.workbench");
        socket.result("subscribe_entities", json!({"include": {"domains": ["counter"]}}));
        let first = socket.event();
        assert_eq!(first["a"].as_object().unwrap().keys().collect::<Vec<_>>(), ["counter.slow_runs"]);
    });
}

#[test]
fn an_admin_sees_service_calls() {
    on_each_house(|site| {
        let mut socket = site.admin();
        socket.result("subscribe_events", json!({"event_type": "call_service"}));
        site.user().act("switch.turn_off", "switch.office_printer");
        let data =
            json!({"domain": "switch", "service": "turn_off", "service_data": {"entity_id": "switch.office_printer"}});
        assert_includes(&socket.event(), json!({"event_type": "call_service", "data": data}));
    });
}
