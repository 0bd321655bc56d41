//! From a change of state or an event to the automations that it sets off.

use serde_json::{Map, Value, json};

use super::listeners::{Listener, Listeners};
use super::{Action, Depth, Destination, Node, Route, Search};
use crate::guard::config::conditions::all_hold;
use crate::guard::config::each;
use crate::guard::config::variables::{Inputs, Variables};
use crate::{State, id};

impl<'g, 'a> Search<'g, 'a> {
    pub(super) fn helper(&mut self, helper: &str, action: &Action, route: &Route) {
        if self.depth == Depth::OwnSteps {
            return;
        }
        self.changed(helper, action.new_state(), route);
        self.push(Node::Recompute, route.clone());
        if id::domain(helper) == "timer" {
            let events: &[&str] = match action.name.as_str() {
                "cancel" => &["timer.cancelled"],
                "pause" => &["timer.paused"],
                "finish" => &["timer.finished"],
                "start" | "change" => &["timer.started", "timer.restarted", "timer.changed", "timer.finished"],
                _ => &["timer.started", "timer.restarted", "timer.finished", "timer.cancelled", "timer.paused"],
            };
            events.iter().for_each(|event| self.fired(event, helper, route));
        }
        self.needs_admin(route);
    }

    /// For a key, a device is followed into its automations as a helper is.
    pub(super) fn changed_by_key(&mut self, entity: &str, action: &Action, route: &Route) {
        if !self.rules.is_for_key || self.depth == Depth::OwnSteps {
            return;
        }
        // Other devices have more states than two, and a light that is turned on with no brightness goes off.
        let is_known = matches!((id::domain(entity), action.name.as_str()), ("switch", _) | ("light", "turn_off"));
        self.changed(entity, action.new_state().filter(|_| is_known), route);
        self.push(Node::Recompute, route.clone());
    }

    /// A service call changes `entity`. The call is an event too, under its own domain or the generic one.
    pub(super) fn changed(&mut self, entity: &str, new_state: Option<String>, route: &Route) {
        self.push(Node::Change(entity.to_owned(), new_state), route.clone());
        for domain in [id::domain(entity), "homeassistant"] {
            let data = [("domain".into(), domain.into()), ("service_data".into(), json!({"entity_id": entity}))];
            self.push(Node::Event("call_service".into(), Map::from_iter(data)), route.clone());
        }
    }

    /// Home Assistant itself fires an event about `entity`.
    pub(super) fn fired(&mut self, event: &str, entity: &str, route: &Route) {
        self.push(Node::Event(event.to_owned(), Map::from_iter([("entity_id".into(), entity.into())])), route.clone());
    }

    pub(super) fn visit_change(&mut self, entity: &str, new_state: Option<&str>, route: &Route) {
        let Some(listeners) = self.listeners() else { return };
        for listener in listeners.of_entity(entity) {
            match listener {
                Listener::Trigger { automation, config, trigger } => {
                    if let Some(inputs) = trigger.on_change(entity, new_state) {
                        self.triggered(automation, config, inputs, route);
                    }
                }
                Listener::Run(runner) => self.resumed(runner, route),
                Listener::Holder(holder) => {
                    let is_passed_on = |state: &&str| id::domain(holder) == "group" && ["on", "off"].contains(state);
                    let new_state = new_state.filter(is_passed_on).map(str::to_owned);
                    self.push(Node::Change(holder.to_owned(), new_state), self.via(route, holder));
                }
                Listener::Computed(computed) => self.recomputed(computed, computed, route),
            }
        }
        // Others are told only which automations mention it, and not whether in a trigger.
        if listeners.has_automations && self.facts.user().is_some_and(|user| !user.is_admin) {
            for automation in self.facts.related("entity", entity).into_iter().flat_map(|found| &found.automation) {
                if let Some(state) = self.facts.state(automation) {
                    self.triggered(state, &Value::Null, Inputs::default(), route);
                }
            }
        }
    }

    pub(super) fn visit_event(&mut self, kind: &str, data: &Map<String, Value>, route: &Route) {
        let Some(listeners) = self.listeners() else { return };
        for listener in listeners.of_event(kind) {
            match listener {
                Listener::Trigger { automation, config, trigger } => {
                    if let Some(inputs) = trigger.on_event(data) {
                        self.triggered(automation, config, inputs, route);
                    }
                }
                Listener::Run(runner) => self.resumed(runner, route),
                Listener::Holder(_) | Listener::Computed(_) => {}
            }
        }
    }

    /// No API shows what a template entity in YAML is made from, so it may follow any helper.
    pub(super) fn visit_computed(&mut self, route: &Route) {
        let Some(listeners) = self.listeners() else { return };
        for computed in &listeners.computed_from_unknown {
            self.recomputed(computed, &format!("perhaps {computed}"), route);
        }
    }

    /// Lets a disabled automation count, as the calls may enable it before they set it off.
    pub(super) fn enable(&mut self, automation: &str) {
        self.enabled.insert(automation.to_owned());
        for (node, route) in self.suspended.remove(automation).unwrap_or_default() {
            self.push(node, route);
        }
    }

    fn recomputed(&mut self, entity: &str, link: &str, route: &Route) {
        self.push(Node::Change(entity.to_owned(), None), route.then(link).uncertain());
    }

    fn triggered(&mut self, automation: &State, config: &Value, inputs: Inputs, route: &Route) {
        let conditions = each(config, &["conditions", "condition"]);
        if all_hold(conditions, &Variables::new(config, &inputs)) == Some(false) {
            return;
        }
        let id = &automation.entity_id;
        if automation.state == "on" || self.enabled.contains(id) {
            return self.run(id, inputs, route);
        }
        let run = (Node::Run(id.clone(), inputs), self.via(route, id));
        self.suspended.entry(id.clone()).or_default().push(run);
    }

    /// A run that was waiting goes on, and so does any that has called it.
    fn resumed(&mut self, runner: &str, route: &Route) {
        self.run(runner, Inputs::default(), route);
        self.push(Node::Change(runner.to_owned(), None), self.via(route, runner));
    }

    fn run(&mut self, runner: &str, inputs: Inputs, route: &Route) {
        self.push(Node::Run(runner.to_owned(), inputs), self.via(route, runner));
    }

    fn needs_admin(&mut self, route: &Route) {
        let is_refused = self.facts.user().is_some_and(|user| !user.is_admin);
        if is_refused && self.listeners().is_some_and(|listeners| listeners.has_automations) {
            self.record(Destination::Hidden("telling which automations it sets off needs an admin's token"), route);
        }
    }

    /// The index; `None` if this search does not follow listeners.
    fn listeners(&self) -> Option<&'g Listeners<'a>> {
        let graph = self.graph;
        match self.depth {
            Depth::OwnSteps => None,
            Depth::Listeners => Some(graph.listeners.get_or_init(|| graph.index_listeners(self.depth))),
            Depth::Definitions => {
                Some(graph.listeners_by_definitions.get_or_init(|| graph.index_listeners(self.depth)))
            }
        }
    }
}
