//! What each kind of device does when it is called.

use serde_json::json;

use crate::client::{assert_includes, eventually, includes, on_each_house, rows};

#[test]
fn devices_reach_the_state_asked_for() {
    // Entity, service, data, then the state and attributes to expect.
    let steps = json!([
        ["light.bed_light", "turn_on", {"brightness_pct": 50, "color_temp_kelvin": 3333}, "on", {"brightness": 128, "color_mode": "color_temp", "color_temp_kelvin": 3333}],
        ["light.bed_light", "turn_on", {"color_name": "red", "brightness_step_pct": 10}, "on", {"brightness": 153, "rgb_color": [255, 0, 0], "color_temp_kelvin": null}],
        ["light.bed_light", "turn_on", {"rgb_color": [0, 0, 255]}, "on", {"hs_color": [240, 100], "color_mode": "hs"}],
        ["light.bed_light", "toggle", {}, "off", {"brightness": null, "rgb_color": null}],
        ["light.office_rgbw_lights", "turn_on", {"rgb_color": [0, 255, 0]}, "on", {"rgbw_color": [0, 255, 0, 0]}],
        ["light.porch", "turn_on", {"brightness": 5}, "on", {"color_mode": "onoff"}],
        ["light.porch", "turn_on", {"brightness": 0}, "off", {}],
        ["light.late", "turn_on", {}, "on", {}],
        ["light.late", "turn_off", {}, "off", {}],
        ["switch.decorative_lights", "turn_off", {}, "off", {"assumed_state": true}],
        ["fan.living_room_fan", "turn_on", {"percentage": "33"}, "on", {"percentage": 33}],
        ["fan.living_room_fan", "set_preset_mode", {"preset_mode": "sleep"}, "on", {"percentage": null, "preset_mode": "sleep"}],
        ["fan.living_room_fan", "turn_off", {}, "off", {"percentage": 0}],
        ["cover.garage_door", "open_cover", {}, "open", {"is_closed": false}],
        ["cover.garage_door", "toggle", {}, "closed", {}],
        ["cover.hall_window", "set_cover_position", {"position": 20}, "open", {"current_position": 20}],
        ["cover.pergola_roof", "set_cover_tilt_position", {"tilt_position": 50}, "closed", {"current_tilt_position": 50}],
        ["valve.front_garden", "close_valve", {}, "closed", {}],
        ["lock.poorly_installed_door", "lock", {}, "jammed", {}],
        ["alarm_control_panel.security", "alarm_arm_home", {"code": 1234}, "armed_home", {}],
        ["alarm_control_panel.security", "alarm_disarm", {"code": "1234"}, "disarmed", {}],
        ["climate.bedroom", "set_temperature", {"temperature": 18.5, "hvac_mode": "heat"}, "heat", {"temperature": 18.5}],
        ["climate.bedroom", "turn_off", {}, "off", {}],
        ["climate.bedroom", "turn_on", {}, "heat", {}],
        ["climate.ecobee", "set_temperature", {"target_temp_low": 19, "target_temp_high": 23}, "heat_cool", {"target_temp_low": 19}],
        ["water_heater.demo_water_heater_celsius", "set_temperature", {"temperature": 50}, "eco", {"temperature": 50}],
        ["humidifier.humidifier", "set_humidity", {"humidity": 55}, "on", {"humidity": 55}],
        ["vacuum.demo_vacuum_0_ground_floor", "start", {}, "cleaning", {}],
        ["number.volume", "set_value", {"value": "7"}, "7.0", {}],
        ["select.speed", "select_last", {}, "ludicrous_speed", {}],
        ["select.speed", "select_next", {}, "light_speed", {}],
        ["text.text", "set_value", {"value": 12}, "12", {}],
        ["input_number.target_level", "set_value", {"value": 10}, "10.0", {}],
        ["input_number.target_level", "decrement", {}, "9.0", {}],
        ["media_player.jukebox", "play_media", {"media_content_id": "library://track/1", "media_content_type": "music"}, "playing", {"media_title": "Late Night Jazz"}],
        ["media_player.jukebox", "media_next_track", {}, "playing", {"media_title": "Morning Piano"}],
        ["media_player.jukebox", "volume_set", {"volume_level": 0.5}, "playing", {"volume_level": 0.5}],
        ["media_player.jukebox", "media_play_pause", {}, "paused", {}],
        ["media_player.walkman", "join", {"group_members": ["media_player.kitchen"]}, "playing", {"group_members": ["media_player.walkman", "media_player.kitchen"]}],
    ]);
    on_each_house(|site| {
        let mut socket = site.user();
        for step in rows(&steps) {
            let [id, service] = [0, 1].map(|column| step[column].as_str().unwrap());
            let mut data = step[2].clone();
            data["entity_id"] = json!(id);
            socket.call(&format!("{}.{service}", id.split('.').next().unwrap()), data);
            let wanted = json!({"state": step[3], "attributes": step[4]});
            eventually(&step.to_string(), || includes(&site.entity(id), &wanted));
        }
    });
}

#[test]
fn a_lock_call_returns_when_the_lock_has_turned() {
    on_each_house(|site| {
        let (_, changed) = site.post("/api/services/lock/open", json!({"entity_id": "lock.openable_lock"}));
        assert_includes(&changed, json!([{"state": "opening"}, {"state": "open"}]));
    });
}

#[test]
fn a_late_light_reports_after_the_call() {
    on_each_house(|site| {
        let reply = site.post("/api/services/light/turn_on", json!({"entity_id": "light.late"}));
        assert_eq!(reply, (200, json!([])));
        site.await_state("light.late", "on");
    });
}

#[test]
fn players_search_browse_and_speak() {
    on_each_house(|site| {
        let (mut socket, id) = (site.user(), "media_player.jukebox");
        for (query, hits) in
            [("JAZZ", json!([{"media_content_id": "library://track/1", "can_play": true}])), ("zzqx", json!([]))]
        {
            let found = socket.response("media_player.search_media", json!({"entity_id": id, "search_query": query}));
            assert_includes(&found[id]["result"], hits);
        }
        let library = socket.response("media_player.browse_media", json!({"entity_id": id}));
        assert_eq!(library[id]["children"][3]["title"], "Rain on the Roof");

        socket.call(
            "tts.speak",
            json!({"entity_id": "tts.demo_voice", "media_player_entity_id": id, "message": "Tea time"}),
        );
        let playing = site.entity(id)["attributes"]["media_content_id"].to_string();
        assert!(playing.contains("media-source://tts/tts.demo_voice?message=Tea+time"), "{playing}");
    });
}
