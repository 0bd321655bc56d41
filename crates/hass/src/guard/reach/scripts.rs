//! Through the steps of scripts and automations.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::calls::ServiceCall;
use super::{ANY, Action, Depth, Destination, Node, RESTORE, Route, Search};
use crate::guard::config::steps::{self, Step};
use crate::guard::config::variables::{Inputs, Variables};
use crate::guard::critical::{self, CriticalReason};
use crate::guard::tables;
use crate::model::target::{self, TargetFields};
use crate::{Service, State, id};

/// A script that calls itself can make new inputs without end. After this many, they count as unknown.
const MOST_INPUTS: usize = 1000;

impl Search<'_, '_> {
    pub(super) fn script(&mut self, script: &str, action: &Action, route: &Route) {
        if action.name == "turn_off" {
            return self.changed(script, Some("off".into()), route);
        }
        let runs = self.runs.entry(script.to_owned()).or_default();
        *runs += 1;
        let inputs = if *runs > MOST_INPUTS { Inputs::default() } else { action.inputs.clone() };
        self.push(Node::Run(script.to_owned(), inputs), route.clone());
        self.changed(script, None, route);
        self.fired("script_started", script, route);
    }

    pub(super) fn automation(&mut self, automation: &str, action: &Action, route: &Route) {
        // The owner who lets a key enable an automation is shown what that will do.
        let is_enabled_by_key = self.rules.is_for_key && action.name != "turn_off";
        if matches!(action.name.as_str(), "trigger" | ANY) || is_enabled_by_key {
            self.push(Node::Run(automation.to_owned(), Inputs::default()), route.clone());
        }
        if !matches!(action.name.as_str(), "trigger" | "turn_off") {
            self.enable(automation);
        }
        self.changed(automation, action.new_state(), route);
    }

    /// Whether `action` may disable an automation whose own steps reach something critical or blocked.
    pub(super) fn disables_protection(&self, state: &State, action: &Action) -> Option<CriticalReason> {
        let may_disable = !matches!(action.name.as_str(), "trigger" | "turn_on") && state.state == "on";
        if state.domain() != "automation" || !may_disable || self.depth == Depth::OwnSteps {
            return None;
        }
        let mut search = Search::new(self.graph, Depth::OwnSteps);
        search.push(Node::Run(state.entity_id.clone(), Inputs::default()), Route::start(0).indirect());
        let reached = search.finish().into_iter().find(|reached| match reached.what {
            Destination::Entity(Some(_)) | Destination::Neighbour { .. } => true,
            _ => self.rules.blocked_entities.matches(reached.route.end()),
        })?;
        Some(CriticalReason::Protects(reached.route.end().to_owned()))
    }

    pub(super) fn visit_run(&mut self, entity: &str, inputs: &Inputs, route: &Route) {
        if id::domain(entity) == "automation" {
            self.record(Destination::Entity(critical::cause(self.facts, self.rules, entity, "trigger")), route);
            self.fired("automation_triggered", entity, route);
        }
        match self.facts.config(entity) {
            Some(config) => self.steps(config, inputs, route),
            None => self.unreadable(entity, route),
        }
    }

    pub(super) fn steps(&mut self, config: &Value, inputs: &Inputs, route: &Route) {
        let variables = Variables::new(config, inputs);
        for (step, written) in steps::of(config, &variables) {
            match step {
                Step::Call(call) => self.call_step(&call, |service| steps::inputs(written, service, &variables), route),
                Step::Scene(scene) => self.written(scene, &Action::named("turn_on"), route),
                Step::Device { entity: Some(entity), domain, kind, .. } => {
                    self.written(entity, &Action::named(tables::device_action(domain, kind).unwrap_or(ANY)), route);
                }
                Step::Device { domain: "mobile_app", .. } => {}
                Step::Device { device, domain, .. } => {
                    self.unseen(&format!("a {domain} device action"), "it names no entity", route);
                    for entity in self.facts.related("device", device).into_iter().flat_map(|found| &found.entity) {
                        self.entity(entity, &Action::named(ANY), route);
                    }
                }
                Step::Event(kind, data) => {
                    self.push(Node::Event(kind.to_owned(), data), route.then(&format!("the event {kind}")));
                }
                Step::Unknown(what) => self.unseen(what, "what follows from it cannot be known", route),
            }
        }
    }

    fn call_step(&mut self, step: &steps::Call<'_>, inputs: impl Fn(&Service) -> Inputs, route: &Route) {
        let mut entities: Vec<_> =
            step.target.entities.iter().filter_map(|it| self.graph.entity_written_as(it)).collect();
        entities.extend(self.covered(&step.target));
        let is_aimed_anywhere = step.target.all || step.target_is_open;

        // Of `lock.{{ what }}`, the domain at least is known.
        let domain = id::domain(step.action.trim());
        let services = match &step.services {
            Some(services) => services.clone(),
            None if matches!(domain, "script" | "scene") => {
                self.every(&[domain], &Action::named(ANY), route);
                return self.templated_action(step, &entities, route);
            }
            None if tables::is_entity_domain(domain) || domain == "notify" => vec![Service::new(domain, ANY)],
            None => return self.templated_action(step, &entities, route),
        };
        for service in &services {
            let starts_script = service.domain == "script" || service.is_generic();
            let inputs = if starts_script { inputs(service) } else { Inputs::default() };
            let (entities, data, data_is_open) = (entities.clone(), &step.data, step.data_is_open);
            self.call(ServiceCall { service, entities, is_aimed_anywhere, data, data_is_open, inputs }, route);
        }
    }

    fn templated_action(&mut self, step: &steps::Call<'_>, entities: &[String], route: &Route) {
        self.unseen("a templated action", "it may be any service", route);
        self.unknown_service(entities, step.target.all || step.target_is_open || step.data_is_open, route);
        self.mentioned(&step.data, route);
        for word in step.action.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)) {
            if id::domain(word) == "script" {
                self.written(word, &Action::named(ANY), route);
            }
        }
    }

    /// A script or automation that the token may not read: all that the server will tell of it counts as reached.
    fn unreadable(&mut self, entity: &str, route: &Route) {
        let facts = self.facts;
        let why =
            if facts.is_admin() { "its steps cannot be read" } else { "reading its steps needs an admin's token" };
        self.record(Destination::Hidden(why), route);
        // For an admin this run may only be waiting for the steps.
        if facts.user().is_none() || facts.is_admin() && facts.complete().is_err() {
            return;
        }
        let Some(related) = facts.related(id::domain(entity), entity) else {
            // The server's search fails on `entity_id: all`.
            if facts.complete().is_ok() {
                self.every(tables::ENTITY_DOMAINS, &Action::named(RESTORE), route);
            }
            return;
        };
        for other in &related.entity {
            self.entity(other, &Action::named(ANY), route);
        }

        // It also lists the devices, areas and floors of what it has named. Any other was a target itself.
        let entries: Vec<_> = related.entity.iter().filter_map(|other| facts.entry(other)).collect();
        let devices = facts.devices().iter().filter(|device| related.device.contains(&device.id));
        let areas = facts.areas().iter().filter(|area| related.area.contains(&area.area_id));
        let explained: HashSet<&String> = (entries.iter().flat_map(|entry| [&entry.device_id, &entry.area_id]))
            .chain(devices.map(|device| &device.area_id))
            .chain(areas.map(|area| &area.floor_id))
            .flatten()
            .collect();
        let mut target = TargetFields::default();
        let places = [&related.area, &related.floor, &related.label, &related.device];
        for (field, ids) in target::INDIRECT_FIELDS.into_iter().zip(places) {
            let targeted = ids.iter().filter(|id| !explained.contains(id)).cloned().collect();
            target.add(&Map::from_iter([(field.into(), targeted)]));
        }
        if facts.complete().is_ok() {
            for other in self.covered(&target) {
                self.entity(&other, &Action::named(RESTORE), route);
            }
        }
    }
}
