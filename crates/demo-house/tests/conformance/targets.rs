//! What targets expand to, and what `search/related` does and does not see.

use serde_json::json;

use crate::client::{on_each_house, words};

#[test]
fn targets_expand() {
    let workshop = "button.side_door_unlatch light.workbench lock.side_door switch.side_door_auto_lock";
    on_each_house(|site| {
        let mut socket = site.user();
        let entry = socket.result("config/entity_registry/get", json!({"entity_id": "lock.side_door"}));
        for (target, entities) in [
            (json!({"area_id": "workshop"}), workshop),
            (json!({"label_id": "outbuilding"}), workshop),
            (
                json!({"device_id": entry["device_id"]}),
                "button.side_door_unlatch lock.side_door switch.side_door_auto_lock",
            ),
            (json!({"label_id": "night", "entity_id": ["light.nope"]}), "light.bed_light light.nope light.porch"),
            (json!({"entity_id": ["group.outer"]}), "light.porch light.workbench lock.front_door"),
            (json!({"entity_id": ["lock.every_lock"]}), "lock.front_door lock.kitchen_door lock.side_door"),
            (json!({"entity_id": ["switch.utility_switches"]}), "switch.utility_switches"),
        ] {
            let found = socket.result("extract_from_target", json!({"target": target, "expand_group": true}));
            assert_eq!(words(&found["referenced_entities"]), entities, "{target}");
        }
        let found = socket.result("extract_from_target", json!({"target": {"floor_id": ["upstairs", "attic"]}}));
        assert_eq!(words(&found["referenced_areas"]), "bathroom bedroom office");
        assert_eq!(words(&found["missing_floors"]), "attic");
        assert_eq!(socket.error_code("extract_from_target", json!({"target": {"entity_id": "all"}})), "invalid_format");
    });
}

#[test]
fn related_items_have_blind_spots() {
    on_each_house(|site| {
        let mut socket = site.user();
        for (kind, id, key, expected) in [
            ("script", "script.party_trick", "entity", "lock.side_door"),
            ("script", "script.by_device_action", "entity", "lock.side_door"),
            ("script", "script.deeply_nested", "entity", "light.workbench lock.side_door switch.main_breaker"),
            ("script", "script.by_scene", "entity", "light.porch lock.front_door scene.welcome_home"),
            ("script", "script.bedtime", "entity", "light.all_lights light.bed_light"),
            ("script", "script.good_morning", "entity", "switch.coffee_maker"),
            ("script", "script.good_morning", "area", "kitchen"),
            ("script", "script.air_the_garage", "entity", ""),
            ("script", "script.air_the_garage", "area", "garage"),
            ("script", "script.let_in", "entity", ""),
            ("scene", "scene.welcome_home", "entity", "light.porch lock.front_door"),
            ("automation", "automation.guest_arrives", "entity", "input_boolean.guest_mode lock.front_door"),
            ("entity", "input_boolean.guest_mode", "automation", "automation.guest_arrives"),
            ("entity", "input_boolean.delivery_mode", "automation", ""),
            ("entity", "lock.side_door", "group", "lock.every_lock"),
            ("entity", "button.buzz_in", "entity", ""),
        ] {
            let found = socket.result("search/related", json!({"item_type": kind, "item_id": id}));
            assert_eq!(words(&found[key]), expected, "{key} of {id}");
        }
        for id in ["script.unlock_everything", "script.by_registry_id"] {
            let request = json!({"item_type": "script", "item_id": id});
            assert_eq!(socket.error_code("search/related", request), "unknown_error", "{id}");
        }
    });
}
