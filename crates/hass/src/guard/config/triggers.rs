//! What sets an automation off, by its configuration.

use serde_json::{Map, Value, json};

use super::variables::Inputs;
use super::{each, is_template, texts};
use crate::id;
use crate::model::target;

/// In [`Watched`], any domain or any event.
pub(in crate::guard) const ANY: &str = "*";

/// One trigger of an automation.
#[derive(Clone, Copy)]
pub(in crate::guard) struct Trigger<'a> {
    pub config: &'a Value,
    /// Its place in the list, which is its id unless it has one of its own.
    index: usize,
}

/// The changes and events that a trigger or a template reacts to.
#[derive(Debug, Default)]
pub(in crate::guard) struct Watched {
    /// Ids as they are written, which may be the registry's own. Words of a template that only look like ids do no harm.
    pub entities: Vec<String>,
    /// Domains of which any entity counts.
    pub domains: Vec<String>,
    pub events: Vec<String>,
}

/// The enabled triggers among `items`, of which each may be a list of further ones.
pub(in crate::guard) fn of(items: &[Value]) -> impl Iterator<Item = Trigger<'_>> {
    let opened = |item| match each(item, &["triggers"]) {
        [] => std::slice::from_ref(item),
        inner => inner,
    };
    let all = items.iter().flat_map(opened).enumerate().map(|(index, config)| Trigger { config, index });
    all.filter(|trigger| trigger.config["enabled"] != false)
}

/// What a run that is under way may be waiting for. That is all that its steps and variables name, as a later
/// condition or a loop reads states too, and a script that it has called holds it up.
pub(in crate::guard) fn awaited(config: &Value) -> Watched {
    let parts = ["sequence", "actions", "action", "variables"].map(|key| &config[key]);
    let (mut watched, mut open) = (Watched::default(), parts.to_vec());
    parts.into_iter().for_each(|part| watched.add_texts(part));
    // A template that may read anything counts only in a wait. Otherwise a long delay would tie every helper to its run.
    watched.domains.retain(|domain| domain != ANY);
    while let Some(node) = open.pop() {
        open.extend(node.as_array().into_iter().flatten());
        open.extend(node.as_object().into_iter().flat_map(Map::values));
        for trigger in of(each(node, &["wait_for_trigger"])) {
            trigger.add_to(&mut watched);
        }
        // A wait that names no entity has been handed one in a variable.
        for wait in ["wait_template", "wait_for_trigger", "until", "while"].map(|key| &node[key]) {
            let mut named = Watched::default();
            named.add_texts(wait);
            if texts(wait).into_iter().any(is_template) && !named.entities.iter().any(|it| id::is_normal(it)) {
                watched.domains.push(ANY.into());
            }
            watched.domains.extend(named.domains);
        }
    }
    watched
}

impl Watched {
    /// Adds whatever the texts in `value` name, in templates too.
    pub fn add_texts(&mut self, value: &Value) {
        for text in texts(value) {
            let text = text.to_lowercase();
            if is_template(&text) {
                self.add_template(&text);
            } else {
                self.entities.extend(text.split(',').map(|item| item.trim().to_owned()));
            }
        }
    }

    fn add_template(&mut self, template: &str) {
        let mut rest = template;
        while !rest.is_empty() {
            let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(end);
            match word.split('.').collect::<Vec<_>>()[..] {
                ["states"] if !after.trim_start().starts_with('(') => self.domains.push(ANY.into()),
                [name] if name.ends_with("_entities") || name == "import" => self.domains.push(ANY.into()),
                ["states", domain] => self.domains.push(domain.into()),
                // The start of an id that the template goes on to build.
                [domain, start] if start.is_empty() || start.ends_with('_') => self.domains.push(domain.into()),
                ref parts => self.entities.extend(parts.windows(2).map(|pair| pair.join("."))),
            }
            rest = &after[after.chars().next().map_or(0, char::len_utf8)..];
        }
    }
}

impl Trigger<'_> {
    fn kind(&self) -> &str {
        self.config.get("trigger").or(self.config.get("platform")).and_then(Value::as_str).unwrap_or_default()
    }

    /// What it reacts to. `automation` is the configuration that it is part of.
    pub fn watched(&self, automation: &Value) -> Watched {
        let mut watched = Watched::default();
        self.add_to(&mut watched);
        if texts(self.config).into_iter().any(is_template) {
            watched.add_texts(&automation["trigger_variables"]);
        }
        watched
    }

    fn add_to(&self, watched: &mut Watched) {
        const UNWATCHED: [&str; 10] =
            ["alias", "device_id", "enabled", "for", "from", "id", "platform", "to", "trigger", "variables"];
        if self.kind() == "event" {
            return self.add_events_to(watched);
        }
        for (key, value) in self.config.as_object().into_iter().flatten() {
            if !UNWATCHED.contains(&key.as_str()) {
                watched.add_texts(value);
            }
        }
        // A trigger such as `switch.turned_on` on an area or a label also covers the helpers of that kind.
        if target::INDIRECT_FIELDS.iter().any(|field| self.config["target"].get(field).is_some()) {
            let kind = id::domain(self.kind());
            let helper = if kind == "switch" { "input_boolean".to_owned() } else { format!("input_{kind}") };
            watched.domains.extend([kind.to_owned(), helper, "sensor".to_owned(), "binary_sensor".to_owned()]);
        }
    }

    fn add_events_to(&self, watched: &mut Watched) {
        for event in texts(&self.config["event_type"]) {
            let event = if is_template(event) { ANY } else { event };
            watched.events.push(event.to_owned());
            if event != "state_changed" && event != ANY {
                continue;
            }
            match self.config["event_data"]["entity_id"].as_str().filter(|entity| !is_template(entity)) {
                Some(entity) => watched.entities.push(entity.to_owned()),
                None => watched.domains.push(ANY.into()),
            }
        }
    }

    /// The inputs of the run that a change of a watched entity starts; `None` if it wants another change.
    pub fn on_change(&self, entity: &str, new_state: Option<&str>) -> Option<Inputs> {
        let mut state = json!({"entity_id": entity, "domain": id::domain(entity)});
        let mut trigger = json!({"id": self.id()});
        let old_state = state.clone();
        if let Some(new_state) = new_state {
            state["state"] = new_state.into();
        }
        if self.kind() == "event" {
            trigger["event"] = json!({"data": {"entity_id": entity, "new_state": state, "old_state": old_state}});
        } else if target::items(&self.config["entity_id"]).iter().any(|named| named.eq_ignore_ascii_case(entity)) {
            trigger["entity_id"] = entity.into();
            (trigger["to_state"], trigger["from_state"]) = (state, old_state);
        }
        let wants_another = new_state.is_some_and(|new_state| self.wants_another_state(new_state));
        (!wants_another).then(|| Inputs::of_trigger(trigger))
    }

    /// The inputs of the run that an event starts; `None` if it wants other data. `data` may lack fields.
    pub fn on_event(&self, data: &Map<String, Value>) -> Option<Inputs> {
        if !may_match(&self.config["event_data"], &data.clone().into()) {
            return None;
        }
        // Only plain text is known exactly: a service's `entity_id`, say, may come as a list.
        let known: Map<_, _> = data.clone().into_iter().filter(|(_, value)| value.is_string()).collect();
        Some(Inputs::of_trigger(json!({"id": self.id(), "event": {"data": known}})))
    }

    pub fn id(&self) -> String {
        self.config["id"].as_str().map_or_else(|| self.index.to_string(), str::to_owned)
    }

    fn wants_another_state(&self, new_state: &str) -> bool {
        if self.kind() != "state" || self.config.get("attribute").is_some() {
            return false;
        }
        let (to, from) = (each(self.config, &["to"]), each(self.config, &["from"]));
        let is_other = |state: &Value| state.as_str().is_some_and(|state| state != new_state);
        !to.is_empty() && to.iter().all(is_other) || !from.is_empty() && from.iter().all(|state| state == new_state)
    }
}

/// Whether the data that a trigger wants can fit an event of which `known` is a part.
fn may_match(wanted: &Value, known: &Value) -> bool {
    match (wanted, known) {
        (Value::Object(wanted), Value::Object(known)) => {
            wanted.iter().all(|(name, wanted)| known.get(name).is_none_or(|known| may_match(wanted, known)))
        }
        (Value::String(_) | Value::Array(_), Value::String(known)) => {
            let fits =
                |text: &str| is_template(text) || text == "all" || text.to_lowercase().contains(&known.to_lowercase());
            texts(wanted).into_iter().any(fits)
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fires(trigger: Value, new_state: Option<&str>) -> bool {
        const HELPER: &str = "input_boolean.guest";
        let triggers = [trigger];
        of(&triggers).any(|trigger| {
            let Watched { entities, domains, .. } = trigger.watched(&Value::Null);
            let is_watched = entities.iter().any(|entity| entity == HELPER)
                || domains.iter().any(|domain| domain == ANY || domain == "input_boolean");
            is_watched && trigger.on_change(HELPER, new_state).is_some()
        })
    }

    #[test]
    fn a_state_trigger_fires_unless_it_wants_another_state() {
        let to_on = json!({"trigger": "state", "entity_id": ["input_boolean.guest"], "to": "on"});
        assert!(fires(to_on.clone(), Some("on")) && fires(to_on.clone(), None) && !fires(to_on, Some("off")));
        let from_on = json!({"trigger": "state", "entity_id": "light.a, Input_Boolean.Guest", "from": "on"});
        assert!(fires(from_on.clone(), Some("off")) && !fires(from_on, Some("on")));
        assert!(!fires(json!({"trigger": "state", "entity_id": "input_boolean.guest_room"}), None));
        assert!(fires(json!({"trigger": "event", "event_type": "state_changed"}), None));
        assert!(fires(json!({"trigger": "switch.turned_on", "target": {"label_id": "modes"}}), None));
    }

    #[test]
    fn a_template_watches_what_it_names_or_ranges_over() {
        for (template, expected) in [
            ("{{ is_state('input_boolean.guest', 'on') }}", true),
            ("{{ states.input_boolean.guest.state }}", true),
            ("{{ states.input_boolean | list }}", true),
            ("{{ states | count }}", true),
            ("{{ label_entities('modes') }}", true),
            ("{{ states('input_boolean.' ~ name) }}", true),
            ("{{ states('input_boolean.guest_room') }} é", false),
            ("{{ states.input_boolean.other.state }}", false),
        ] {
            assert_eq!(fires(json!({"trigger": "template", "value_template": template}), None), expected, "{template}");
        }
    }
}
