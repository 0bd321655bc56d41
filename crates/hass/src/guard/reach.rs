//! Everything that a call can move, by every route that can be seen.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::steps::{self, Step};
use super::{Rules, tables};
use crate::registry::Entry;
use crate::target::{self, Spec};
use crate::{Call, Facts, Service, State, id};

/// How many links a chain may have. Deeper ones count as unseen, which keeps a hostile house off our stack.
const DEEPEST: usize = 64;

/// The action of a step whose service is a template, or of a device action: it could be any.
const ANY: &str = "*";
/// The action of a scene on its members.
const RESTORE: &str = "restore";

/// One thing that a call reaches.
#[derive(Debug)]
pub(super) struct Reached {
    /// The way there, from the call's own target or service. The last link is the thing itself.
    pub chain: Vec<String>,
    pub what: What,
    /// Whether the call names it, or a group that holds it.
    pub is_addressed: bool,
    /// Whether the owner vouches for it or for something on the way.
    pub is_trusted: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum What {
    Entity,
    /// A group, which is judged by its members.
    Group,
    /// A lock or entrance on the same device as the button or switch before it in the chain.
    Neighbour {
        of_button: bool,
    },
    /// A service that is aimed at no entity.
    Service,
    /// Something that cannot be seen into, and why.
    Unseen(&'static str),
}

/// What `call` reaches through `target`, or through its service and data if that is `None`.
pub(super) fn of(facts: &Facts, rules: &Rules, call: &Call, target: Option<&str>) -> Vec<Reached> {
    let mut walk = Walk {
        facts,
        rules,
        chain: Vec::new(),
        seen: HashSet::new(),
        found: Vec::new(),
        is_addressed: true,
        is_trusted: false,
    };
    let entities: Vec<String> = target.into_iter().map(Into::into).collect();
    walk.call(&call.service, &entities, &call.data, false);
    walk.found
}

/// The entities in the data of `scene.apply` or `scene.create`, as they were written.
pub(crate) fn scene_members(data: &Map<String, Value>) -> Vec<String> {
    let keys = data.get("entities").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned();
    keys.chain(data.get("snapshot_entities").map(target::items).unwrap_or_default()).collect()
}

struct Walk<'a> {
    facts: &'a Facts,
    rules: &'a Rules,
    chain: Vec<String>,
    seen: HashSet<(String, String, bool, bool)>,
    found: Vec<Reached>,
    is_addressed: bool,
    is_trusted: bool,
}

impl<'a> Walk<'a> {
    /// Follows a service call. `data_is_open` says that a template has a say in what its data names.
    fn call(&mut self, service: &Service, entities: &[String], data: &Map<String, Value>, data_is_open: bool) {
        if tables::only_reads(service) {
            return;
        }
        let was_trusted = self.is_trusted;
        self.is_trusted |= self.rules.trusted_services.matches(&service.to_string());
        match service.parts() {
            _ if service.is_script() => match self.facts.script_of(service) {
                Some(script) => self.entity(script, "turn_on"),
                None => self.unseen(&service.to_string(), "its script cannot be found"),
            },
            ("scene", "apply" | "create") => self.via(&service.to_string(), |walk| {
                let is_open = data_is_open || data.get("entities").is_some_and(Value::is_string);
                let members = scene_members(data);
                if is_open || members.iter().any(|member| steps::is_template(member)) {
                    walk.every(tables::ENTITY_DOMAINS, RESTORE);
                }
                members.iter().for_each(|member| walk.written(member, RESTORE));
            }),
            ("conversation", "process") => {
                self.unseen(&service.to_string(), "a sentence can mean anything that is exposed to Assist");
                self.via(&service.to_string(), |walk| walk.indirectly(Self::exposed));
            }
            _ => match self.moved_domains(service) {
                Some(domains) => self.ordinary(service, &domains, entities, data),
                None => {
                    self.unseen(&service.to_string(), "the guard does not know what this service does");
                    entities.iter().for_each(|entity| self.entity(entity, ANY));
                    self.via(&service.to_string(), |walk| walk.mentioned(data));
                }
            },
        }
        self.is_trusted = was_trusted;
    }

    /// The domains whose entities a service moves when it is aimed at them; `None` if it may do anything.
    fn moved_domains(&self, service: &Service) -> Option<Vec<String>> {
        if service.is_generic() {
            let all = self.facts.services().into_iter().flat_map(|services| services.all());
            return Some(
                all.filter(|own| own.name == service.name && !own.is_generic()).map(|own| own.domain).collect(),
            );
        }
        match service.parts() {
            (_, "reload") => None,
            ("homeassistant", _) if tables::is_harmless(service) => Some(Vec::new()),
            ("tts", _) => Some(vec!["tts".into(), "media_player".into()]),
            (domain, _) if tables::is_entity_domain(domain) || tables::is_harmless(service) => {
                Some(vec![domain.into()])
            }
            // An integration's service for players, say, is as ordinary as theirs. Those for lights and
            // switches are not: they recall scenes and write raw commands.
            _ => {
                let description = self.facts.services()?.describe(service)?;
                let is_ordinary = |domain: &&str| {
                    tables::is_entity_domain(domain) && !["scene", "script", "automation"].contains(domain)
                };
                let domains = description.domains();
                (!domains.is_empty() && domains.iter().all(is_ordinary))
                    .then(|| domains.into_iter().map(Into::into).collect())
            }
        }
    }

    fn ordinary(&mut self, service: &Service, domains: &[String], entities: &[String], data: &Map<String, Value>) {
        let moves = |entity: &str| domains.iter().any(|domain| domain == id::domain(entity));
        let aimed = Spec::of(data);
        let in_data = aimed.entities.iter().filter_map(|text| id::normalise(text)).chain(self.covered(&aimed, domains));
        for entity in entities.iter().cloned().chain(in_data) {
            self.aimed_at(&entity, &service.name, &moves);
        }
        for value in tables::MOVING_FIELDS.iter().filter_map(|field| data.get(*field)) {
            if steps::texts(value).into_iter().any(steps::is_template) {
                self.every(&["media_player"], ANY);
            }
            target::items(value).iter().for_each(|player| self.written(player, ANY));
        }
    }

    /// An entity that a call is aimed at, if the call `moves` it. An old-style group hands on to such members.
    fn aimed_at(&mut self, entity: &str, action: &str, moves: &dyn Fn(&str) -> bool) {
        if id::domain(entity) != "group" {
            return if moves(entity) {
                self.entity(entity, action)
            };
        }
        if !self.chain.iter().any(|link| link == entity) {
            self.via(entity, |walk| {
                walk.record(What::Group);
                let members = walk.facts.state(entity).map(State::members).unwrap_or_default();
                members.iter().for_each(|member| walk.aimed_at(member, action, moves));
            });
        }
    }

    /// The entities behind `all` and the wide fields of a target.
    fn covered(&self, target: &Spec, domains: &[String]) -> Vec<String> {
        let domains: Vec<&str> = domains.iter().map(String::as_str).collect();
        let all = if target.all && !domains.is_empty() { self.facts.states(&domains) } else { Vec::new() };
        let wide = target.expand(self.facts).into_iter().flat_map(|expansion| &expansion.referenced_entities);
        all.into_iter().map(|state| &state.entity_id).chain(wide).cloned().collect()
    }

    /// An entity that `action` is done to, and all that it sets in motion.
    fn entity(&mut self, entity: &str, action: &str) {
        if !self.seen.insert((entity.to_owned(), action.to_owned(), self.is_trusted, self.is_addressed)) {
            return;
        }
        let (state, entry) = (self.facts.state(entity), self.facts.entry(entity));
        self.via(entity, |walk| {
            let members = state.map(State::members).unwrap_or_default();
            if !members.is_empty() {
                walk.record(What::Group);
                return members.iter().for_each(|member| walk.entity(member, action));
            }
            walk.record(What::Entity);
            let Some(state) = state else { return };
            walk.indirectly(|walk| match (state.domain(), action) {
                ("scene", "delete") | ("script", "turn_off") => {}
                ("scene", _) => walk.scene(state),
                ("script", _) | ("automation", "trigger" | ANY) => walk.run(entity),
                ("automation", _) => {}
                (domain, _) if tables::is_helper(domain) => walk.helper(entity, action),
                _ => walk.device(state, entry, action),
            });
        });
    }

    fn scene(&mut self, scene: &'a State) {
        if scene.attributes.contains_key("entity_id") {
            return scene.list("entity_id").for_each(|member| self.written(member, RESTORE));
        }
        match self.facts.platform(&scene.entity_id).filter(|platform| tables::LIGHTING_ONLY.contains(platform)) {
            Some(platform) => {
                for light in self.facts.states(&["light"]) {
                    if self.facts.entry(&light.entity_id).is_some_and(|entry| entry.platform == platform) {
                        self.entity(&light.entity_id, RESTORE);
                    }
                }
            }
            None => self.record(What::Unseen("its integration does not say what this scene holds")),
        }
    }

    /// The steps of a script or automation.
    fn run(&mut self, entity: &str) {
        let Some(config) = self.facts.config(entity) else { return self.unreadable(entity) };
        for step in steps::of(config) {
            match step {
                Step::Call(call) => self.step(&call),
                Step::Scene(scene) => self.written(scene, "turn_on"),
                Step::Device { entity: Some(entity), .. } => self.written(entity, ANY),
                Step::Device { domain: "mobile_app", .. } => {}
                Step::Device { device, domain, .. } => {
                    self.unseen(&format!("a {domain} device action"), "it names no entity");
                    let related = self.facts.related("device", device);
                    related.iter().flat_map(|related| &related.entity).for_each(|entity| self.entity(entity, ANY));
                }
                Step::Unknown(what) => self.unseen(what, "what follows from it cannot be known"),
            }
        }
    }

    fn step(&mut self, step: &steps::Call<'_>) {
        let service = Service::parse(step.action);
        // Of `lock.{{ what }}`, the domain at least is known.
        let domain = step
            .action
            .trim()
            .split_once('.')
            .map(|(domain, _)| domain)
            .filter(|domain| tables::is_entity_domain(domain));
        let service = service.or_else(|| {
            domain.filter(|domain| !["script", "scene"].contains(domain)).map(|domain| Service::new(domain, ANY))
        });
        let everything = || tables::ENTITY_DOMAINS.iter().map(|domain| (*domain).to_owned()).collect();
        let domains = service.as_ref().and_then(|service| self.moved_domains(service)).unwrap_or_else(everything);

        let is_aimed =
            service.as_ref().is_none_or(|service| !service.is_script() && self.moved_domains(service).is_some());
        let target =
            Spec { all: step.target.all || step.target_is_open || step.data_is_open && is_aimed, ..Spec::default() };
        let mut entities: Vec<String> =
            step.target.entities.iter().filter_map(|text| self.facts.entity_written_as(text)).collect();
        entities.extend(self.covered(&step.target, &[]).into_iter().chain(self.covered(&target, &domains)));
        match service {
            Some(service) => self.call(&service, &entities, &step.data, step.data_is_open),
            None => {
                self.unseen("a templated action", "it may be any service");
                entities.iter().for_each(|entity| self.entity(entity, ANY));
                self.mentioned(&step.data);
                match domain {
                    Some(domain) => self.every(&[domain], ANY),
                    None => step
                        .action
                        .split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
                        .for_each(|word| self.written(word, ANY)),
                }
            }
        }
    }

    /// A script or automation that the token may not read: all that the server will tell of it counts as reached.
    fn unreadable(&mut self, entity: &str) {
        let why =
            if self.facts.is_admin() { "its steps cannot be read" } else { "reading its steps needs an admin's token" };
        self.record(What::Unseen(why));
        // For an admin this run may only be waiting for the steps.
        if self.facts.user().is_none() || self.facts.is_admin() && self.facts.complete().is_err() {
            return;
        }
        let Some(related) = self.facts.related(id::domain(entity), entity) else {
            // The server's search fails on `entity_id: all`.
            return if self.facts.complete().is_ok() {
                self.every(tables::ENTITY_DOMAINS, RESTORE)
            };
        };
        related.entity.iter().for_each(|other| self.entity(other, RESTORE));

        // It also lists the devices, areas and floors of what it has named. Any other was a target itself.
        let entries: Vec<_> = related.entity.iter().filter_map(|other| self.facts.entry(other)).collect();
        let devices = self.facts.devices().iter().filter(|device| related.device.contains(&device.id));
        let areas = self.facts.areas().iter().filter(|area| related.area.contains(&area.area_id));
        let explained: HashSet<&String> = (entries.iter().flat_map(|entry| [&entry.device_id, &entry.area_id]))
            .chain(devices.map(|device| &device.area_id))
            .chain(areas.map(|area| &area.floor_id))
            .flatten()
            .collect();
        let mut target = Spec::default();
        for (field, ids) in
            target::WIDE.into_iter().zip([&related.area, &related.floor, &related.label, &related.device])
        {
            target.add(&Map::from_iter([(
                field.into(),
                ids.iter().filter(|id| !explained.contains(id)).cloned().collect(),
            )]));
        }
        if self.facts.complete().is_ok() {
            self.covered(&target, &[]).iter().for_each(|other| self.entity(other, RESTORE));
        }
    }

    /// The automations that a helper sets off.
    fn helper(&mut self, helper: &str, action: &str) {
        let new_state = action.strip_prefix("turn_");
        // A script can enable an automation before it touches the helper.
        let is_armed =
            |automation: &&State| automation.state == "on" || self.chain.len() > 1 && automation.is_available();
        let automations: Vec<_> = self.facts.states(&["automation"]).into_iter().filter(is_armed).collect();
        if self.facts.is_admin() {
            for automation in automations {
                let config = self.facts.config(&automation.entity_id);
                let is_unreadable = config.is_none() && self.facts.complete().is_ok();
                if is_unreadable || config.is_some_and(|config| steps::is_triggered_by(config, helper, new_state)) {
                    self.entity(&automation.entity_id, "trigger");
                }
            }
        } else if self.facts.user().is_some() && !automations.is_empty() {
            let related = self.facts.related("entity", helper);
            related
                .iter()
                .flat_map(|related| &related.automation)
                .for_each(|automation| self.entity(automation, "trigger"));
            self.record(What::Unseen("telling which automations it sets off needs an admin's token"));
        }
    }

    /// What stands behind or beside an ordinary entity.
    fn device(&mut self, state: &'a State, entry: Option<&'a Entry>, action: &str) {
        let (entity, domain) = (state.entity_id.as_str(), state.domain());
        let is_blind_spot = matches!(domain, "light" | "switch") || self.rules.is_everyday_cover(state);
        if !is_blind_spot && tables::is_entity_domain(domain) && self.facts.platform(entity) == Some("template") {
            self.record(What::Unseen("it is a template entity, whose actions cannot be read"));
        }
        let Some(entry) = entry else { return };
        if let Some(switch) = entry.wraps() {
            self.written(switch, action);
        }
        // A switch that is shown as something else gets hidden.
        if domain == "switch" && entry.hidden_by.is_some() {
            let is_shown_as =
                |other: &&Entry| other.wraps().is_some_and(|switch| switch == entity || switch == entry.id);
            self.facts.registry().iter().filter(is_shown_as).for_each(|other| self.entity(&other.entity_id, action));
        }
        if let ("switch" | "button", Some(device)) = (domain, &entry.device_id) {
            let Some(related) = self.facts.related("device", device) else {
                return self.record(What::Unseen("the other entities of its device cannot be listed"));
            };
            for other in &related.entity {
                let is_entrance = || {
                    self.facts
                        .state(other)
                        .and_then(State::class)
                        .is_some_and(|class| tables::ENTRANCES.contains(&class))
                };
                if id::domain(other) == "lock" || id::domain(other) == "cover" && is_entrance() {
                    self.via(other, |walk| walk.record(What::Neighbour { of_button: domain == "button" }));
                }
            }
        }
    }

    /// What Assist can move. An entity with no setting of its own is taken to be exposed.
    fn exposed(&mut self) {
        for state in self.facts.states(tables::ENTITY_DOMAINS) {
            let setting =
                self.facts.entry(&state.entity_id).and_then(|entry| entry.options.conversation.as_ref()?.should_expose);
            if setting != Some(false) && self.facts.entries.contains_key(&state.entity_id) {
                self.entity(&state.entity_id, RESTORE);
            }
        }
    }

    /// Whatever the data of an unknown service names.
    fn mentioned(&mut self, data: &Map<String, Value>) {
        let data_value = Value::Object(data.clone());
        let named = steps::texts(&data_value).into_iter().flat_map(|text| text.split(',')).filter_map(id::normalise);
        let everything: Vec<_> = tables::ENTITY_DOMAINS.iter().map(|domain| (*domain).to_owned()).collect();
        for entity in named.chain(self.covered(&Spec::of(data), &everything)) {
            if self.facts.state(&entity).is_some() {
                self.entity(&entity, ANY);
            }
        }
    }

    fn every(&mut self, domains: &[&str], action: &str) {
        self.facts.states(domains).iter().for_each(|state| self.entity(&state.entity_id, action));
    }

    /// An entity as a configuration writes it.
    fn written(&mut self, text: &str, action: &str) {
        if let Some(entity) = self.facts.entity_written_as(text) {
            self.entity(&entity, action);
        }
    }

    fn via(&mut self, link: &str, go_on: impl FnOnce(&mut Self)) {
        let was_trusted = self.is_trusted;
        self.is_trusted |= self.rules.trusted_entities.matches(link);
        self.chain.push(link.to_owned());
        if self.chain.len() < DEEPEST {
            go_on(self);
        } else {
            self.record(What::Unseen("the chain goes on for too long"));
        }
        self.chain.pop();
        self.is_trusted = was_trusted;
    }

    fn indirectly(&mut self, go_on: impl FnOnce(&mut Self)) {
        let was_addressed = std::mem::replace(&mut self.is_addressed, false);
        go_on(self);
        self.is_addressed = was_addressed;
    }

    fn unseen(&mut self, link: &str, why: &'static str) {
        self.via(link, |walk| walk.record(What::Unseen(why)));
    }

    fn record(&mut self, what: What) {
        self.found.push(Reached {
            chain: self.chain.clone(),
            what,
            is_addressed: self.is_addressed,
            is_trusted: self.is_trusted,
        });
    }
}
