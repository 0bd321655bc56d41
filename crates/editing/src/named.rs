//! The entities that a configuration relies on, and which of them the house lacks.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use hass::guard::outline::{is_template, service_steps};
use hass::{Facts, Service, guard, id};
use serde_json::Value;

/// Keys whose values are entities, if they have the form of an id.
#[rustfmt::skip]
const ENTITY_KEYS: [&str; 15] = [
    "above", "after", "at", "before", "below", "camera_image", "entities", "entity", "entity_id", "entity_ids",
    "group_members", "media_player_entity_id", "scene", "snapshot_entities", "zone",
];
/// Keys whose values are prose, examples or patterns.
const PASSED_OVER: [&str; 4] = ["alias", "description", "fields", "filter"];
/// The template functions whose first argument is an entity that has to exist.
const STATE_FUNCTIONS: [&str; 6] = ["states", "is_state", "state_attr", "is_state_attr", "state_translated", "expand"];
/// Domains of entities that take no action.
const SENSOR_DOMAINS: [&str; 7] = ["sensor", "binary_sensor", "device_tracker", "person", "zone", "group", "sun"];

/// The ids that `config` spells out, in templates too. Disabled parts do not count.
pub(crate) fn entities(config: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    collect("", config, &mut found);
    found
}

fn collect(key: &str, value: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if is_template(text) => in_template(text, found),
        Value::String(text) if ENTITY_KEYS.contains(&key) => found.extend(text.split(',').filter_map(id::normalise)),
        Value::Array(items) => items.iter().for_each(|item| collect(key, item, found)),
        Value::Object(fields) if fields.get("enabled") != Some(&Value::Bool(false)) => {
            for (name, value) in fields.iter().filter(|(name, _)| !PASSED_OVER.contains(&name.as_str())) {
                if key == "entities" {
                    found.extend(id::normalise(name));
                }
                if key.ends_with("variables") {
                    found.extend(value.as_str().and_then(id::normalise).filter(|id| is_of_entity_domain(id)));
                }
                collect(name, value, found);
            }
        }
        _ => {}
    }
}

fn is_of_entity_domain(entity: &str) -> bool {
    let is_file = [".jpg", ".png", ".gif", ".mp3", ".mp4"].iter().any(|ending| entity.ends_with(ending));
    !is_file && (guard::is_entity_domain(id::domain(entity)) || SENSOR_DOMAINS.contains(&id::domain(entity)))
}

fn in_template(template: &str, found: &mut BTreeSet<String>) {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    for (n, part) in template.split("{#").enumerate() {
        let mut rest = if n == 0 { part } else { part.split_once("#}").map_or("", |(_, code)| code) };
        while let Some(start) = rest.find(is_in_name) {
            let (name, after) =
                rest[start..].split_at(rest[start..].find(|c| !is_in_name(c)).unwrap_or(rest.len() - start));
            if let Some(path) = name.strip_prefix("states.") {
                found.extend(id::normalise(&path.split('.').take(2).collect::<Vec<_>>().join(".")));
            } else if STATE_FUNCTIONS.contains(&name) {
                found.extend(first_argument(after).and_then(id::normalise));
            }
            rest = after;
        }
    }
}

/// The first argument of a call, if it is one whole text in quotes.
fn first_argument(call: &str) -> Option<&str> {
    let quoted = call.trim_start().strip_prefix('(')?.trim_start().strip_prefix(['\'', '"'])?;
    let (text, after) = quoted.split_once(['\'', '"'])?;
    after.trim_start().starts_with([',', ')']).then_some(text)
}

/// Finds the entities that configurations rely on and the house lacks.
pub(crate) struct MissingEntities<'a> {
    facts: &'a Facts,
    /// The scenes and groups that the house's automations and scripts create.
    created: OnceCell<BTreeSet<String>>,
}

impl<'a> MissingEntities<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, created: OnceCell::new() }
    }

    /// Those of `config`. A scene or group that some step creates counts as there.
    pub fn of(&self, config: &Value) -> Vec<String> {
        let facts = self.facts;
        let mut missing: Vec<_> = entities(config).into_iter().filter(|entity| facts.state(entity).is_none()).collect();
        if missing.is_empty() || facts.complete().is_err() {
            return missing;
        }
        // A variable may hold the name of a service.
        let is_service =
            |name: &str| facts.services().zip(Service::parse(name)).is_some_and(|(all, one)| all.has(&one));
        missing.retain(|entity| !is_service(entity));
        if missing.iter().any(|entity| matches!(id::domain(entity), "scene" | "group")) {
            let by_others = self.created.get_or_init(|| {
                let runners = facts.states(&["automation", "script"]);
                runners.iter().filter_map(|state| facts.loaded_config(&state.entity_id)).flat_map(created_by).collect()
            });
            let by_itself = created_by(config);
            missing.retain(|entity| !by_others.contains(entity) && !by_itself.contains(entity));
        }
        missing
    }
}

fn created_by(config: &Value) -> Vec<String> {
    let mut created = Vec::new();
    for step in service_steps(config) {
        let field = match step.service.as_ref().map(Service::parts) {
            Some(("scene", "create")) => Some(("scene", "scene_id")),
            Some(("group", "set")) => Some(("group", "object_id")),
            _ => None,
        };
        if let Some(((domain, field), data)) = field.zip(step.data) {
            created.extend(data.get(field).and_then(Value::as_str).map(|name| format!("{domain}.{name}")));
        }
    }
    created
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_whole_ids_in_enabled_parts_count() {
        let template = "{# states('sensor.no') #}{{ states('sensor.a') ~ states.sensor.b.state ~ states('sensor.no' ~ n) \
                        ~ trigger.to_state.state ~ is_state( \"sensor.c\", 'on') ~ states.sensor | count }}";
        let config = json!({
            "description": "{{ states('sensor.no') }}", "variables": {"lamp": "light.a", "file": "notes.txt"},
            "triggers": [{"trigger": "light.turned_on", "entity_id": "light.b, Light.C", "above": 1.5, "at": "07:00"}],
            "actions": [
                {"action": "scene.apply", "data": {"entities": {"light.d": "on"}, "message": template}},
                {"enabled": false, "entity_id": "light.no"}, {"entity_id": "all"},
            ],
        });
        let expected = ["light.a", "light.b", "light.c", "light.d", "sensor.a", "sensor.b", "sensor.c"];
        assert_eq!(entities(&config), expected.map(String::from).into());
    }
}
