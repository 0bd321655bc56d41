//! An index of what reacts to each entity and event: automations, waiting runs, groups and computed entities.

use std::collections::HashMap;

use serde_json::Value;

use crate::guard::config::triggers::{ANY, Trigger};
use crate::{State, id};

/// The domains whose states the index is built from.
pub(super) const DOMAINS: [&str; 3] = ["automation", "group", "script"];

/// Something that reacts to a change or an event.
#[derive(Clone, Copy)]
pub(super) enum Listener<'a> {
    Trigger {
        automation: &'a State,
        config: &'a Value,
        trigger: Trigger<'a>,
    },
    /// A script or automation that is running and may be waiting for it, or an automation that cannot be read.
    Run(&'a str),
    /// A group that holds it, or an entity that shows it as something else.
    Holder(&'a str),
    /// An entity whose state is computed from it.
    Computed(&'a str),
}

#[derive(Default)]
pub(super) struct Listeners<'a> {
    pub by_entity: HashMap<String, Vec<Listener<'a>>>,
    pub by_domain: HashMap<String, Vec<Listener<'a>>>,
    pub by_event: HashMap<String, Vec<Listener<'a>>>,
    /// The computed entities that something reacts to, and whose sources are not known.
    pub computed_from_unknown: Vec<&'a str>,
    /// Whether any automation is enabled.
    pub has_automations: bool,
}

impl<'a> Listeners<'a> {
    pub fn of_entity(&self, entity: &str) -> impl Iterator<Item = Listener<'a>> {
        let lists = [self.by_entity.get(entity), self.by_domain.get(id::domain(entity)), self.by_domain.get(ANY)];
        lists.into_iter().flatten().flatten().copied()
    }

    pub fn of_event(&self, kind: &str) -> impl Iterator<Item = Listener<'a>> {
        [self.by_event.get(kind), self.by_event.get(ANY)].into_iter().flatten().flatten().copied()
    }
}
