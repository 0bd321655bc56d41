//! From a service call to the entities that it moves.

use serde_json::{Map, Value};

use super::{ANY, RESTORE, Walk, What, scene_members};
use crate::guard::{steps, tables};
use crate::target::{self, Spec};
use crate::{Service, State, id};

impl Walk<'_> {
    /// Follows a service call. `data_is_open` says that a template has a say in what its data names.
    pub(super) fn call(
        &mut self,
        service: &Service,
        entities: &[String],
        data: &Map<String, Value>,
        data_is_open: bool,
    ) {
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
    pub(super) fn moved_domains(&self, service: &Service) -> Option<Vec<String>> {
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
    pub(super) fn covered(&self, target: &Spec, domains: &[String]) -> Vec<String> {
        let domains: Vec<&str> = domains.iter().map(String::as_str).collect();
        let all = if target.all && !domains.is_empty() { self.facts.states(&domains) } else { Vec::new() };
        let wide = target.expand(self.facts).into_iter().flat_map(|expansion| &expansion.referenced_entities);
        all.into_iter().map(|state| &state.entity_id).chain(wide).cloned().collect()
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
    pub(super) fn mentioned(&mut self, data: &Map<String, Value>) {
        let data_value = Value::Object(data.clone());
        let named = steps::texts(&data_value).into_iter().flat_map(|text| text.split(',')).filter_map(id::normalise);
        let everything: Vec<_> = tables::ENTITY_DOMAINS.iter().map(|domain| (*domain).to_owned()).collect();
        for entity in named.chain(self.covered(&Spec::of(data), &everything)) {
            if self.facts.state(&entity).is_some() {
                self.entity(&entity, ANY);
            }
        }
    }
}
