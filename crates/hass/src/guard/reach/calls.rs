//! From a service call to the entities that it moves.

use serde_json::{Map, Value};

use super::{ANY, Action, Destination, Node, RESTORE, Route, Search, scene_members};
use crate::guard::config::variables::Inputs;
use crate::guard::config::{is_template, texts};
use crate::guard::critical::CriticalReason;
use crate::guard::tables;
use crate::integrations::{self, Behaviour};
use crate::model::target::{self, TargetFields};
use crate::{Call, Service, State, id};

/// A service call, from a request or from a step of a script.
pub(super) struct ServiceCall<'c> {
    pub service: &'c Service,
    pub entities: Vec<String>,
    /// Whether it may be aimed at any entity that the service can move.
    pub is_aimed_anywhere: bool,
    pub data: &'c Map<String, Value>,
    /// Whether a template has a say in what its data names.
    pub data_is_open: bool,
    /// The variables for a script that it starts.
    pub inputs: Inputs,
}

impl Search<'_, '_> {
    /// Starts the search at a call that is about to be sent.
    pub(super) fn request(&mut self, call: &Call, target: Option<&str>, route: &Route) {
        let inputs = match call.data.get("variables") {
            _ if call.service.is_script() && target.is_none() => Inputs::exactly(&call.data),
            _ if call.service.is_script() => Inputs::default(),
            Some(Value::Object(variables)) => Inputs::exactly(variables),
            Some(_) => Inputs::default(),
            None => Inputs::exactly([]),
        };
        let entities = target.into_iter().map(Into::into).collect();
        let (service, data) = (&call.service, &call.data);
        self.call(
            ServiceCall { service, entities, is_aimed_anywhere: false, data, data_is_open: false, inputs },
            route,
        );
    }

    pub(super) fn call(&mut self, mut call: ServiceCall<'_>, route: &Route) {
        let (service, name) = (call.service, call.service.to_string());
        if tables::only_reads(service) {
            return;
        }
        let mut route = route.clone();
        route.is_trusted |= self.rules.trusted_services.matches(&name);
        match service.parts() {
            _ if service.is_script() => match self.facts.script_of(service) {
                Some(script) => {
                    self.entity(script, &Action { inputs: call.inputs, ..Action::named("turn_on") }, &route)
                }
                None => self.unseen(&name, "its script cannot be found", &route),
            },
            ("scene", "apply" | "create") => self.scene_data(&call, &self.via(&route, &name)),
            _ if tables::is_restart(service) => {
                self.record(Destination::Entity(Some(CriticalReason::Irreversible)), &self.via(&route, &name))
            }
            ("conversation", "process") => {
                self.unseen(&name, "a sentence can mean anything that is exposed to Assist", &route);
                self.exposed(&self.via(&route, &name).indirect());
            }
            _ => match self.moved_domains(service) {
                Some(domains) => {
                    // Such a service may name its devices in a way of its own, as a Hue scene does by its room.
                    let is_named = |domain| call.entities.iter().any(|entity| id::domain(entity) == domain);
                    call.is_aimed_anywhere |= known_domain(service).is_some_and(|domain| !is_named(domain));
                    self.ordinary(call, &domains, &route);
                }
                None => {
                    self.unseen(&name, "the guard does not know what this service does", &route);
                    self.unknown_service(&call.entities, call.is_aimed_anywhere, &route);
                    self.mentioned(call.data, &self.via(&route, &name));
                }
            },
        }
    }

    /// The domains whose entities a service moves when it is aimed at them; `None` if it may do anything.
    fn moved_domains(&self, service: &Service) -> Option<Vec<String>> {
        let names = |domains: &[&str]| Some(domains.iter().map(|domain| (*domain).to_owned()).collect());
        match service.parts() {
            _ if service.is_generic() => {
                let all = self.facts.services().into_iter().flat_map(|services| services.domains_with(&service.name));
                names(&all.filter(|domain| *domain != service.domain).collect::<Vec<_>>())
            }
            (_, "reload") => None,
            ("homeassistant", _) if tables::is_harmless(service) => names(&[]),
            ("tts", _) => names(&["tts", "media_player"]),
            (domain, _) if tables::is_entity_domain(domain) || tables::is_harmless(service) => names(&[domain]),
            // An integration's service for players, say, is as ordinary as theirs. One for scenes or scripts is not.
            _ => {
                if let Some(domain) = known_domain(service) {
                    return names(&[domain]);
                }
                let description = self.facts.services()?.describe(service)?;
                let is_ordinary = |domain: &&str| {
                    tables::is_entity_domain(domain) && !["scene", "script", "automation"].contains(domain)
                };
                let domains = description.domains();
                if !domains.is_empty() && domains.iter().all(is_ordinary) { names(&domains) } else { None }
            }
        }
    }

    fn ordinary(&mut self, call: ServiceCall<'_>, domains: &[String], route: &Route) {
        let option = call.data.get("option").and_then(Value::as_str).filter(|option| !is_template(option));
        let option = option.filter(|_| call.service.name == "select_option" && !call.data_is_open).map(Into::into);
        let action = Action { name: call.service.name.clone(), option, inputs: call.inputs };

        let in_data = TargetFields::of(call.data);
        if call.is_aimed_anywhere || call.data_is_open || in_data.all {
            self.every(&domains.iter().map(String::as_str).collect::<Vec<_>>(), &action, route);
        }
        let named = in_data.entities.iter().filter_map(|text| id::normalise(text));
        for entity in call.entities.into_iter().chain(named).chain(self.covered(&in_data)) {
            self.aimed_at(&entity, &action, domains, route);
        }
        for value in tables::MOVING_FIELDS.iter().filter_map(|field| call.data.get(*field)) {
            if texts(value).into_iter().any(is_template) {
                self.every(&["media_player"], &Action::named(ANY), route);
            }
            for entity in target::items(value) {
                self.written(&entity, &Action::named(ANY), route);
            }
        }
    }

    /// An entity that a call is aimed at, if the call moves entities of its domain.
    fn aimed_at(&mut self, entity: &str, action: &Action, domains: &[String], route: &Route) {
        if id::domain(entity) == "group" {
            self.push(Node::Group(entity.to_owned(), action.clone(), domains.to_vec()), self.via(route, entity));
        } else if domains.iter().any(|domain| domain == id::domain(entity)) {
            self.entity(entity, action, route);
        }
    }

    pub(super) fn visit_group(&mut self, group: &str, action: &Action, domains: &[String], route: &Route) {
        self.record(Destination::Group, route);
        for member in self.facts.state(group).map(State::members).unwrap_or_default() {
            self.aimed_at(member, action, domains, route);
        }
    }

    /// The entities behind the areas, floors, labels and devices of a target.
    pub(super) fn covered(&self, target: &TargetFields) -> Vec<String> {
        self.facts.expand(target).into_iter().flat_map(|expansion| &expansion.referenced_entities).cloned().collect()
    }

    /// The targets of a service that may do anything to them.
    pub(super) fn unknown_service(&mut self, entities: &[String], is_aimed_anywhere: bool, route: &Route) {
        if is_aimed_anywhere {
            self.every(tables::ENTITY_DOMAINS, &Action::named(ANY), route);
        }
        for entity in entities {
            self.entity(entity, &Action::named(ANY), route);
        }
    }

    fn scene_data(&mut self, call: &ServiceCall<'_>, route: &Route) {
        let (members, restore) = (scene_members(call.data), Action::named(RESTORE));
        let is_open = call.data_is_open || call.data.get("entities").is_some_and(Value::is_string);
        if is_open || members.iter().any(|member| is_template(member)) {
            self.every(tables::ENTITY_DOMAINS, &restore, route);
        }
        for member in members {
            self.written(&member, &Action::of_scene(&member, call.data.get("entities")), route);
        }
    }

    /// What Assist can move. An entity with no setting of its own is taken to be exposed.
    fn exposed(&mut self, route: &Route) {
        for State { entity_id: entity, .. } in self.facts.states(tables::ENTITY_DOMAINS) {
            let setting = self.facts.entry(entity).and_then(|entry| entry.options.conversation.as_ref()?.should_expose);
            if setting != Some(false) && self.facts.snapshot.entries.contains_key(entity) {
                self.entity(entity, &Action::named(RESTORE), route);
            }
        }
    }

    /// Whatever the data of an unknown service names.
    pub(super) fn mentioned(&mut self, data: &Map<String, Value>, route: &Route) {
        let (target, value) = (TargetFields::of(data), Value::Object(data.clone()));
        let named = texts(&value).into_iter().flat_map(|text| text.split(',')).filter_map(id::normalise);
        let mut entities: Vec<_> = named.chain(self.covered(&target)).collect();
        entities.retain(|entity| self.facts.state(entity).is_some());
        self.unknown_service(&entities, target.all, route);
    }
}

/// The one domain that the services of an integration are known to move.
fn known_domain(service: &Service) -> Option<&'static str> {
    let mut findings = integrations::of_platform(&service.domain);
    findings.find(|finding| finding.behaviour == Behaviour::ServicesStayInDomain).map(|finding| finding.domain)
}
