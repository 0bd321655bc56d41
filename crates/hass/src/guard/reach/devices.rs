//! What stands behind or beside a scene or an ordinary entity.

use serde_json::{Value, json};

use super::{Action, Destination, RESTORE, Route, Search};
use crate::guard::config::variables::Inputs;
use crate::guard::{critical, tables};
use crate::integrations::{self, Behaviour};
use crate::registry::Entry;
use crate::{State, id};

/// The link after a scene that does not say what it holds.
pub(in crate::guard) const HIDDEN_MEMBERS: &str = "(hidden members)";

impl<'a> Search<'_, 'a> {
    pub(super) fn scene(&mut self, scene: &'a State, action: &Action, route: &Route) {
        if action.name == "delete" {
            return;
        }
        self.changed(&scene.entity_id, None, route);
        let (members, route) = match scene.attributes.get("entity_id") {
            Some(_) => (scene.list("entity_id").collect(), route.clone()),
            None => (self.possible_members(&scene.entity_id, route), route.then(HIDDEN_MEMBERS)),
        };
        for member in members {
            // Reading the definition costs a request, which only a lock, an alarm or an entrance is worth.
            let is_worth_reading = matches!(id::domain(member), "lock" | "alarm_control_panel" | "cover")
                && critical::cause(self.facts, self.rules, member, RESTORE).is_some();
            let saved = if is_worth_reading { self.facts.saved_scene(scene) } else { None };
            self.written(member, &Action::of_scene(member, saved), &route);
        }
    }

    /// A scene that hides its members may set any entity of its device or, if that has none, of its integration.
    fn possible_members(&mut self, scene: &str, route: &Route) -> Vec<&'a str> {
        let facts = self.facts;
        let can_be_set = |entity: &&str| {
            tables::SET_BY_SCENES.contains(&id::domain(entity))
                && facts.entry(entity).is_none_or(|entry| entry.entity_category.is_none())
        };
        let device = facts.entry(scene).and_then(|entry| entry.device_id.as_ref());
        let on_device = device.and_then(|device| facts.related("device", device)).into_iter();
        let mut members: Vec<_> = on_device.flat_map(|found| &found.entity).map(String::as_str).collect();
        members.retain(can_be_set);
        if members.is_empty()
            && let Some(platform) = facts.platform(scene)
        {
            let other = integrations::of_platform(platform).find_map(|finding| match finding.behaviour {
                Behaviour::SetsEntitiesOf(other) => Some(other),
                _ => None,
            });
            members = facts.provided_by(&[other.unwrap_or(platform)]).filter(can_be_set).collect();
            members.sort_unstable();
        }
        if members.is_empty() {
            self.record(Destination::Unseen("its integration does not say what this scene holds"), route);
        }
        members
    }

    pub(super) fn device(&mut self, state: &'a State, action: &Action, route: &Route) {
        let (entity, domain) = (state.entity_id.as_str(), state.domain());
        if !tables::is_entity_domain(domain) {
            return;
        }
        let entry = self.facts.entry(entity);
        // Finding the integration of an entity outside the registry costs a long list, which a lamp is not worth.
        let is_everyday = matches!(domain, "light" | "switch") || self.rules.is_everyday_cover(state);
        let platform = if is_everyday { entry.map(|it| it.platform.as_str()) } else { self.facts.platform(entity) };
        let facts = self.facts;
        let options = || facts.helper_options(entry?);
        let needs_admin = || entry.is_some_and(|entry| entry.config_entry_id.is_some()) && !facts.is_admin();
        if platform == Some("template") {
            match options() {
                Some(options) => self.template_actions(options, action, route),
                None if needs_admin() => {
                    self.record(Destination::Hidden("reading its actions needs an admin's token"), route)
                }
                None if is_everyday => {}
                None => {
                    self.record(Destination::Unseen("it is a template entity, whose actions cannot be read"), route)
                }
            }
            // People make template switches for automations to listen to, as they do helpers.
            if domain == "switch" {
                self.changed(entity, action.new_state(), route);
            }
        }
        for finding in platform.into_iter().flat_map(integrations::of_platform) {
            if let Behaviour::DrivesSwitch(field) = finding.behaviour {
                match options().and_then(|options| options[field].as_str()) {
                    Some(switch) => self.written(switch, &Action::named("toggle"), route),
                    None if !self.has_guarded_switch() => {}
                    None if needs_admin() => {
                        self.record(Destination::Hidden("telling its switch needs an admin's token"), route)
                    }
                    None => self.record(
                        Destination::Unseen("the switch that it drives is hidden, and may be blocked or critical"),
                        route,
                    ),
                }
            }
        }
        if let Some(entry) = entry {
            self.disguises(entry, action, route);
            self.neighbours(state, entry, route);
        }
    }

    /// The actions of a template entity that was set up in the app.
    fn template_actions(&mut self, options: &Value, action: &Action, route: &Route) {
        let is_steps = |value: &&Value| value.get(0).is_some_and(Value::is_object);
        let own = options.get(&action.name).filter(|_| matches!(action.name.as_str(), "turn_off" | "press" | "lock"));
        let all = options.as_object().into_iter().flat_map(|options| options.values());
        for steps in own.map_or_else(|| all.collect(), |own| vec![own]).into_iter().filter(is_steps) {
            self.steps(&json!({"sequence": steps}), &Inputs::default(), route);
        }
    }

    /// Whether the owner has blocked, or made critical, anything that a thermostat helper could drive.
    fn has_guarded_switch(&self) -> bool {
        let lists = [&self.rules.blocked_entities, &self.rules.critical_entities];
        let is_listed = |state: &&State| lists.iter().any(|list| list.matches(&state.entity_id));
        lists.iter().any(|list| !list.is_empty())
            && self.facts.states(&["switch", "input_boolean", "fan"]).iter().any(is_listed)
    }

    /// A switch and the light, cover or lock that it is shown as are one device.
    fn disguises(&mut self, entry: &Entry, action: &Action, route: &Route) {
        if let Some(switch) = entry.wraps() {
            self.written(switch, action, route);
        }
        // A switch that is shown as something else gets hidden.
        if id::domain(&entry.entity_id) == "switch" && entry.hidden_by.is_some() {
            for other in self.facts.registry() {
                if other.wraps().is_some_and(|switch| switch == entry.entity_id || switch == entry.id) {
                    self.entity(&other.entity_id, action, route);
                }
            }
        }
    }

    /// The locks and entrances on the device of a button, switch or select.
    fn neighbours(&mut self, state: &State, entry: &Entry, route: &Route) {
        let Some(device) = entry.device_id.as_ref().filter(|_| critical::may_work_its_device(state, entry)) else {
            return;
        };
        let Some(related) = self.facts.related("device", device) else {
            return self.record(Destination::Unseen("the other entities of its device cannot be listed"), route);
        };
        for other in &related.entity {
            let is_entrance = match id::domain(other) {
                "lock" => true,
                "cover" => critical::has_class(self.facts, other, tables::ENTRANCES),
                _ => false,
            };
            let is_guarded = || {
                self.rules.blocked_entities.matches(other)
                    || critical::cause(self.facts, self.rules, other, "").is_some()
            };
            if is_entrance && is_guarded() {
                let what = Destination::Neighbour { of_button: state.domain() == "button" };
                self.record_action(what, Some(super::ANY.into()), &self.via(route, other));
            }
        }
    }
}
