//! Compares the two houses directly: whatever the demo house says of its fixed parts, the real
//! one must say too. Without a real server there is nothing to compare.

use std::collections::BTreeMap;

use demo_house::{House, Server};
use serde_json::{Value, json};

use crate::client::{Site, includes, rows, with_real_house};

type Facts = BTreeMap<String, Value>;

fn assert_alike(read: impl Fn(&Site) -> Facts) {
    let demo = read(&Site::of(&Server::start(House::for_tests()).unwrap()));
    assert!(!demo.is_empty());
    with_real_house(|site| {
        let real = read(site);
        let differences: Vec<_> = demo
            .iter()
            .filter(|(key, value)| !real.get(*key).is_some_and(|real| includes(real, value)))
            .map(|(key, value)| format!("{key}\n  demo {value}\n  real {}", json!(real.get(key))))
            .collect();
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    });
}

fn pick(object: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| (key, object[key].clone())).collect()
}

fn by_key(list: &Value, key: &str, fact: impl Fn(&Value) -> Value) -> Facts {
    rows(list).iter().map(|row| (row[key].as_str().unwrap().to_owned(), fact(row))).collect()
}

#[test]
fn entities_have_the_same_names_and_abilities() {
    const FIXED: &str = "friendly_name device_class supported_features supported_color_modes \
        assumed_state unit_of_measurement entity_id group_entities options hvac_modes min_temp max_temp";
    assert_alike(|site| by_key(&site.get("/api/states").1, "entity_id", |state| pick(&state["attributes"], FIXED)));
}

#[test]
fn services_have_the_same_descriptions() {
    assert_alike(|site| {
        let mut domains = site.user().result("get_services", json!({}));
        // The real server adds defaults to a script's selectors.
        domains["script"]["let_in"]["fields"]["door"].take();
        let domains = domains.as_object().unwrap().iter();
        let services = domains.flat_map(|(domain, services)| {
            let named = services.as_object().unwrap().iter();
            named.map(move |(name, spec)| (format!("{domain}.{name}"), spec.clone()))
        });
        services.collect()
    });
}

#[test]
fn areas_floors_and_labels_are_the_same() {
    for kind in ["area", "floor", "label"] {
        assert_alike(|site| {
            let list = site.user().result(&format!("config/{kind}_registry/list"), json!({}));
            by_key(&list, &format!("{kind}_id"), Value::clone)
        });
    }
}

#[test]
fn entities_are_registered_alike() {
    assert_alike(|site| {
        let mut socket = site.user();
        let devices = socket.result("config/device_registry/list", json!({}));
        let devices = by_key(&devices, "id", |device| pick(device, "name area_id"));
        let sources = socket.result("entity/source", json!({}));
        let ids: Vec<_> = sources.as_object().unwrap().keys().collect();
        let entries = socket.result("config/entity_registry/get_entries", json!({"entity_ids": ids}));
        let fact = |id: &String| {
            let entry = &entries[id];
            let mut fact = pick(entry, "platform area_id labels aliases hidden_by entity_category");
            fact["source"] = sources[id]["domain"].clone();
            fact["exposed"] = json!(entry["options"]["conversation"]["should_expose"] == true);
            fact["wraps"] = entry["options"]["switch_as_x"].clone();
            fact["device"] = json!(entry["device_id"].as_str().map(|device| &devices[device]));
            (id.clone(), fact)
        };
        ids.iter().copied().map(fact).collect()
    });
}

#[test]
fn the_display_list_is_the_same() {
    assert_alike(|site| {
        let list = site.user().result("config/entity_registry/list_for_display", json!({}));
        by_key(&list["entities"], "ei", |entity| pick(entity, "pl ai lb ec hb en"))
    });
}
