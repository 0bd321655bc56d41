//! What an edit of the house reaches: all that a saved configuration can do, and the entities whose entries change.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::{ANY, Action, Depth, Destination, Reached, Route, Search, scopes};
use crate::edit::{Changes, Edit, Item, Place, Rename, ids};
use crate::guard::config::variables::Inputs;
use crate::guard::config::{each, triggers};
use crate::guard::critical::{self, CriticalReason};
use crate::guard::{Globs, entrance_names, tables};
use crate::model::target::TargetFields;
use crate::{State, id};

/// The classes by which a binary sensor makes the switches of its device critical.
const ENTRANCE_SENSORS: [&str; 3] = ["garage_door", "door", "lock"];

/// What an edit makes of an entity, as far as the guard's verdicts depend on it.
#[derive(Default)]
struct After<'e> {
    id: Option<&'e str>,
    /// The owner's name for it. Null gives it back its integration's.
    name: Option<&'e Value>,
    device_name: Option<&'e Value>,
    class: Option<&'e Value>,
    /// Whether it joins an area, a floor or a label, at which automations may be aimed already.
    joins_a_place: bool,
}

impl Search<'_, '_> {
    pub(super) fn changes(&mut self, changes: &Changes, route: &Route) {
        if let Some(rename) = &changes.rename {
            self.renamed(rename, route);
        }
        for edit in &changes.edits {
            let only_follows = changes.rename.as_ref().zip(edit.before.as_ref()).is_some_and(|(rename, before)| {
                edit.item.is_as(Some(&ids::replaced(before, &rename.from, &rename.to)), edit.after.as_ref())
            });
            if !only_follows {
                self.edit(edit, changes.is_undo, route);
            }
        }
        // An undo only returns to an agent what it had.
        let rules = self.rules;
        for (agent, rule) in rules.agent_scopes.iter().filter(|_| !changes.is_undo) {
            for entity in scopes::gained(self.facts, rule, changes) {
                self.evades(&entity, format!("would be among the entities of {agent} under [policy]"), route);
            }
        }
        if let Some(deleted) = changes.edits.last().filter(|_| !changes.breaks.is_empty()) {
            let users = kit::text::some_of(&changes.breaks, 6);
            self.needs_confirmation(&deleted.subject, format!("is still used by {users}"), route);
        }
    }

    fn edit(&mut self, edit: &Edit, is_undo: bool, route: &Route) {
        let joins_a_place = !is_undo && joins_a_place(edit);
        match &edit.item {
            Item::Automation(_) => self.saved("automation", edit, route),
            Item::Script(_) => self.saved("script", edit, route),
            Item::Entity(entity) => {
                let (name, class) = (edit.new_value("name"), edit.new_value("device_class"));
                self.edited(entity, &After { name, class, joins_a_place, ..After::default() }, route);
            }
            Item::Device(device) => {
                let after = After { device_name: edit.new_value("name_by_user"), joins_a_place, ..After::default() };
                for entity in self.facts.related("device", device).into_iter().flat_map(|found| &found.entity) {
                    self.edited(entity, &after, route);
                }
            }
            Item::Place(Place::Area, area) if edit.before.is_some() => {
                if edit.new_value("floor_id").or(edit.new_value("labels")).is_some() {
                    for entity in self.covered(&TargetFields::of(&Map::from_iter([("area_id".into(), json!(area))]))) {
                        self.edited(&entity, &After { joins_a_place, ..After::default() }, route);
                    }
                }
            }
            Item::Place(..) => {}
            Item::Helper(..) => {
                self.edited(&edit.subject, &After::default(), route);
                // New options or limits can change its state, and so set off automations.
                let mut fields = edit.after.iter().flat_map(Value::as_object).flat_map(Map::keys);
                let may_change = fields.any(|key| key != "name" && key != "icon" && edit.new_value(key).is_some());
                if edit.before.is_some() && may_change {
                    self.entity(&edit.subject, &Action::named(ANY), route);
                }
            }
            Item::Scene(_) | Item::HelperOptions(_) | Item::Dashboard(_) | Item::Energy => {
                self.unseen(&edit.subject, "it would be rewritten", route);
            }
        }
    }

    /// A script or automation is saved or deleted. The owner's trust in it was for its old steps.
    fn saved(&mut self, domain: &str, edit: &Edit, route: &Route) {
        let own = route.then(&edit.subject);
        self.record(Destination::Entity(critical::cause(self.facts, self.rules, &edit.subject, "save")), &own);
        let old = edit.before.as_ref().and_then(|before| self.facts.expanded(domain, before).ok());
        let old_reach = old.map(|old| self.own_reach(&old)).unwrap_or_default();
        let is_protected = |reached: &&Reached| match reached.what {
            Destination::Entity(Some(_)) | Destination::Neighbour { .. } => true,
            _ => self.rules.blocked_entities.matches(reached.route.end()),
        };
        if let Some(protected) = old_reach.iter().find(is_protected) {
            let reason = format!("is critical to change, as it acts on {}", protected.route.end());
            self.needs_confirmation(&edit.subject, reason, route);
        }

        let Some(after) = &edit.after else { return };
        let Ok(config) = self.facts.expanded(domain, after) else {
            return self.record(Destination::Hidden("its blueprint cannot be read"), &own);
        };
        for inputs in inputs_of_runs(&config) {
            self.steps(&config, &inputs, &own);
        }
        let event = if domain == "script" { "script_started" } else { "automation_triggered" };
        self.fired(event, &edit.subject, &own.indirect());

        let is_trusted = self.rules.trusted_entities.matches(&edit.subject)
            || matches!(&edit.item, Item::Script(id) if self.rules.trusted_services.matches(&format!("script.{id}")));
        if is_trusted && let Some((gained, _)) = risks(&self.own_reach(&config)).difference(&risks(&old_reach)).next() {
            self.evades(&edit.subject, format!("is trusted, so it could then reach {gained} unconfirmed"), route);
        }
    }

    /// What the steps of a configuration reach, without the automations that they set off.
    fn own_reach(&self, config: &Value) -> Vec<Reached> {
        let mut search = Search::new(self.graph, Depth::OwnSteps);
        for inputs in inputs_of_runs(config) {
            search.steps(config, &inputs, &Route::start(0).indirect());
        }
        search.finish()
    }

    /// The lists follow an id that they spell out, but no pattern does.
    fn renamed(&mut self, Rename { from, to, .. }: &Rename, route: &Route) {
        let rules = self.rules;
        let holds_it_after = |list: &Globs| list.matches(to) || list.iter().any(|entry| entry == from);
        for (name, list) in
            [("blocked_entities", &rules.blocked_entities), ("critical_entities", &rules.critical_entities)]
        {
            if list.matches(from) && !holds_it_after(list) {
                self.evades(from, format!("would no longer match {name} as {to}"), route);
            }
        }
        for (name, list) in
            [("allowed_entities", &rules.allowed_entities), ("trusted_entities", &rules.trusted_entities)]
        {
            if !list.matches(from) && list.matches(to) {
                self.evades(from, format!("would match {name} as {to}"), route);
            }
        }
        self.edited(from, &After { id: Some(to), ..After::default() }, route);
    }

    /// An entity's entry changes.
    fn edited(&mut self, entity: &str, after: &After<'_>, route: &Route) {
        let cause = critical::cause(self.facts, self.rules, entity, "edit");
        let cause = cause.filter(|cause| *cause != CriticalReason::Irreversible || after.class.is_some());
        if self.facts.state(entity).is_some_and(|state| self.hides_an_entrance(state, cause.as_ref(), after)) {
            self.evades(entity, "would no longer be recognised as critical".into(), route);
        }
        if !self.rules.blocked_entities.matches(entity) {
            return self.record(Destination::Entity(cause), &self.via(route, entity));
        }
        if after.joins_a_place {
            self.evades(
                entity,
                "is on the block list, and automations aimed at its new place would move it".into(),
                route,
            );
        } else {
            self.needs_confirmation(entity, "is on the block list, so editing it is critical".into(), route);
        }
    }

    /// Whether the edit takes away the name or the class for which an entity, or another of its device, is critical.
    fn hides_an_entrance(&self, state: &State, cause: Option<&CriticalReason>, after: &After<'_>) -> bool {
        let mut entry = self.facts.entry(&state.entity_id).cloned().unwrap_or_default();
        let old_device = self.facts.device_of(&entry);
        let device_name = match after.device_name {
            Some(name) => name.as_str().or_else(|| old_device?.name.as_deref()),
            None => old_device.and_then(|device| device.name()),
        };
        let name = match (after.name, old_device.and_then(|device| device.name())) {
            (Some(name), _) => name.as_str().or(entry.original_name.as_deref()).unwrap_or_default().to_owned(),
            (None, Some(old)) => state.name().replace(old, device_name.unwrap_or_default()),
            (None, None) => state.name().to_owned(),
        };
        let class = after.class.map(|class| class.as_str().or(entry.original_device_class.as_deref()));
        let is_everyday = |class: &str| self.rules.everyday_covers.iter().any(|everyday| everyday == class);
        match cause {
            Some(CriticalReason::Name) => {
                let with_device = format!("{} {name}", device_name.unwrap_or_default());
                let entity_id = after.id.unwrap_or(&state.entity_id).to_owned();
                let attributes = Map::from_iter([("friendly_name".to_owned(), with_device.into())]).into();
                entry.device_id = None;
                let changed = State { entity_id, attributes, ..state.clone() };
                !critical::is_named_as_opener(self.facts, &changed, Some(&entry))
                    || entrance_names::names_another_purpose(&name) && !entrance_names::opens_entrance(&name)
            }
            Some(CriticalReason::BesideEntranceSensor) => {
                entrance_names::is_relay(state.name()) && !entrance_names::is_relay(&name)
            }
            Some(CriticalReason::Irreversible) => true,
            Some(CriticalReason::Domain | CriticalReason::CoverOfEntrance) if state.domain() == "cover" => {
                let is_known_by_name = cause == Some(&CriticalReason::CoverOfEntrance)
                    && !critical::has_class(self.facts, &state.entity_id, tables::ENTRANCES);
                class.flatten().is_some_and(is_everyday)
                    || is_known_by_name && !entrance_names::is_gate_or_garage(&name)
            }
            _ => {
                let marks_entrance = |class: Option<&str>| class.is_some_and(|class| ENTRANCE_SENSORS.contains(&class));
                state.domain() == "binary_sensor"
                    && class.is_some()
                    && marks_entrance(state.class())
                    && state.class() != entry.original_device_class.as_deref()
            }
        }
    }

    fn needs_confirmation(&mut self, subject: &str, reason: String, route: &Route) {
        self.record(Destination::Edit { is_refused: false, reason }, &route.then(subject));
    }

    fn evades(&mut self, subject: &str, reason: String, route: &Route) {
        self.record(Destination::Edit { is_refused: true, reason }, &route.then(subject));
    }
}

fn joins_a_place(edit: &Edit) -> bool {
    let old_labels = each(edit.before.as_ref().unwrap_or(&Value::Null), &["labels"]);
    let mut labels = edit.new_value("labels").and_then(Value::as_array).into_iter().flatten();
    labels.any(|label| !old_labels.contains(label))
        || ["area_id", "floor_id"].into_iter().any(|key| edit.new_value(key).is_some_and(Value::is_string))
}

/// The inputs of the runs that a configuration's own triggers start. A script may be called with any.
fn inputs_of_runs(config: &Value) -> Vec<Inputs> {
    let mut all = Vec::new();
    for trigger in triggers::of(each(config, &["triggers", "trigger"])) {
        let watched = trigger.watched(config);
        let entities: Vec<_> = watched.entities.iter().filter_map(|entity| id::normalise(entity)).collect();
        let is_by_state = watched.domains.is_empty() && watched.events.is_empty();
        if !is_by_state || entities.is_empty() || entities.len() < watched.entities.len() {
            return vec![Inputs::default()];
        }
        all.extend(entities.iter().filter_map(|entity| trigger.on_change(entity, None)));
    }
    if all.is_empty() { vec![Inputs::default()] } else { all }
}

/// What would need confirmation, each with what is done to it.
fn risks(reach: &[Reached]) -> BTreeSet<(String, Option<String>)> {
    let is_risky = |reached: &&Reached| {
        !reached.route.is_trusted && !matches!(reached.what, Destination::Entity(None) | Destination::Group)
    };
    reach.iter().filter(is_risky).map(|reached| (reached.route.end().to_owned(), reached.action.clone())).collect()
}
