//! Builds the index of listeners from the house's automations, scripts, groups and computed entities.

use std::collections::HashSet;

use super::listeners::{DOMAINS, Listener, Listeners};
use super::{Depth, Graph};
use crate::guard::config::each;
use crate::guard::config::triggers::{self, ANY, Watched};
use crate::guard::tables;
use crate::registry::Entry;
use crate::{State, id};

impl<'a> Graph<'a> {
    pub(super) fn index_listeners(&self, depth: Depth) -> Listeners<'a> {
        let (facts, mut index) = (self.facts, Listeners::default());
        for state in facts.states(&DOMAINS).into_iter().filter(|state| state.is_available()) {
            if state.domain() == "group" {
                self.index_members(state, &mut index);
                continue;
            }
            if state.domain() == "automation" {
                index.has_automations |= state.state == "on";
                self.index_triggers(state, &mut index);
            }
            let is_running = state.number("current").is_some_and(|runs| runs > 0.0);
            if is_running && let Some(config) = facts.config(&state.entity_id) {
                self.add(triggers::awaited(config), Listener::Run(&state.entity_id), &mut index);
            }
        }
        if facts.is_admin() && index.has_automations {
            self.index_derived_entities(depth, &mut index);
        }
        index
    }

    fn index_triggers(&self, automation: &'a State, index: &mut Listeners<'a>) {
        let Some(config) = self.facts.config(&automation.entity_id) else {
            if self.facts.is_admin() && self.facts.complete().is_ok() && automation.state == "on" {
                let everything = Watched { domains: vec![ANY.into()], events: vec![ANY.into()], ..Watched::default() };
                self.add(everything, Listener::Run(&automation.entity_id), index);
            }
            return;
        };
        for trigger in triggers::of(each(config, &["triggers", "trigger"])) {
            self.add(trigger.watched(config), Listener::Trigger { automation, config, trigger }, index);
        }
    }

    fn index_members(&self, holder: &'a State, index: &mut Listeners<'a>) {
        let entities = holder.list("entity_id").map(str::to_owned).collect();
        self.add(Watched { entities, ..Watched::default() }, Listener::Holder(&holder.entity_id), index);
    }

    /// Adds the groups and computed entities that something reacts to, then those that they are made from, and so on.
    fn index_derived_entities(&self, depth: Depth, index: &mut Listeners<'a>) {
        let facts = self.facts;
        let holders: HashSet<&str> = facts.provided_by(&["group", "switch_as_x"]).collect();
        let mut computed: HashSet<&str> = facts.provided_by(tables::COMPUTED).collect();
        computed.retain(|entity| !self.rules.trusted_entities.matches(entity));

        let mut unvisited: HashSet<&'a str> = holders.union(&computed).copied().collect();
        unvisited.retain(|entity| id::domain(entity) != "group");
        loop {
            let mut watched: Vec<_> = unvisited.extract_if(|it| index.of_entity(it).next().is_some()).collect();
            if watched.is_empty() {
                return;
            }
            watched.sort_unstable();
            for entity in watched {
                if !computed.contains(entity) {
                    let wrapped = facts.entry(entity).and_then(Entry::wraps).map(str::to_owned);
                    let wrapped = Watched { entities: wrapped.into_iter().collect(), ..Watched::default() };
                    self.add(wrapped, Listener::Holder(entity), index);
                    facts.state(entity).into_iter().for_each(|state| self.index_members(state, index));
                } else if depth == Depth::Definitions
                    && let Some(sources) = self.sources_of(entity)
                {
                    self.add(sources, Listener::Computed(entity), index);
                } else {
                    index.computed_from_unknown.push(entity);
                }
            }
        }
    }

    /// What a computed entity is made from. Only one that was set up in the app, or that names its source, tells.
    fn sources_of(&self, entity: &str) -> Option<Watched> {
        let (state, entry) = (self.facts.state(entity), self.facts.entry(entity));
        let definition = if self.facts.platform(entity)? == "template" {
            self.facts.helper_options(entry?)?
        } else {
            ["source", "entity_id"].into_iter().find_map(|name| state?.attributes.get(name))?
        };
        let mut sources = Watched::default();
        sources.add_texts(definition);
        Some(sources)
    }

    fn add(&self, watched: Watched, listener: Listener<'a>, index: &mut Listeners<'a>) {
        for text in watched.entities {
            if let Some(entity) = self.entity_written_as(&text) {
                index.by_entity.entry(entity).or_default().push(listener);
            }
        }
        for domain in watched.domains {
            index.by_domain.entry(domain).or_default().push(listener);
        }
        for event in watched.events {
            index.by_event.entry(event).or_default().push(listener);
        }
    }
}
