//! What the server has said about the house. Threads can share it, because reading it changes nothing.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::client::{Definition, Query, Rejection};
use crate::id;
use crate::model::states::States;
use crate::names::Directory;
use crate::registry::Entry;

/// The house at one moment, as far as the server has been asked. A copy shares all that it does not change.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub states: States,
    /// The entities whose states were subscribed to. One of them that has no state does not exist.
    pub watched: Scope,
    /// Registry entries by entity; `None` for an entity outside the registry.
    pub entries: Arc<HashMap<String, Option<Entry>>>,
    /// `None` for a definition that cannot be read.
    pub definitions: HashMap<Definition, Option<Value>>,
    pub answers: Arc<HashMap<Query, Arc<Answer>>>,
    /// The directories that have been built from these facts, by their domains.
    pub directories: Arc<Mutex<HashMap<String, Arc<Directory>>>>,
}

impl Snapshot {
    pub fn add_answer(&mut self, query: Query, answer: Arc<Answer>) {
        Arc::make_mut(&mut self.answers).insert(query, answer);
    }

    /// Adds the server's reply to a query for the entries of `ids`.
    pub fn add_entries(&mut self, ids: Vec<String>, reply: &RawValue) -> serde_json::Result<()> {
        let mut found: HashMap<_, _> = serde_json::from_str(reply.get())?;
        let entries = ids.into_iter().map(|id| found.remove_entry(&id).unwrap_or((id, None)));
        Arc::make_mut(&mut self.entries).extend(entries);
        Ok(())
    }
}

/// The server's reply to one query. It is parsed once for each type that it is read as.
pub(crate) struct Answer {
    reply: Result<Box<RawValue>, Rejection>,
    parsed: OnceLock<Box<Parsed>>,
}

/// A reply as one type, and as the further types that other readers have asked for.
struct Parsed {
    value: Box<dyn Any + Send + Sync>,
    next: OnceLock<Box<Parsed>>,
}

impl Answer {
    pub fn new(reply: Result<Box<RawValue>, Rejection>) -> Self {
        Self { reply, parsed: OnceLock::new() }
    }

    pub fn is_rejection(&self) -> bool {
        self.reply.is_err()
    }

    /// The reply as a `T`; `None` if it has another shape.
    pub fn parse<T: DeserializeOwned + Send + Sync + 'static>(&self) -> Result<Option<&T>, &Rejection> {
        let json = self.reply.as_ref()?;
        let parse = || Parsed { value: Box::new(serde_json::from_str::<T>(json.get()).ok()), next: OnceLock::new() };
        let mut slot = &self.parsed;
        loop {
            let parsed = slot.get_or_init(|| Box::new(parse()));
            if let Some(value) = parsed.value.downcast_ref::<Option<T>>() {
                return Ok(value.as_ref());
            }
            slot = &parsed.next;
        }
    }
}

/// A set of entities.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub everything: bool,
    pub domains: HashSet<String>,
    pub ids: HashSet<String>,
}

impl Scope {
    pub fn is_empty(&self) -> bool {
        !self.everything && self.domains.is_empty() && self.ids.is_empty()
    }

    /// Whether it holds all of `domains`, or everything if none is given.
    pub fn covers(&self, domains: &[&str]) -> bool {
        self.everything || !domains.is_empty() && domains.iter().all(|domain| self.domains.contains(*domain))
    }

    pub fn holds(&self, entity: &str) -> bool {
        self.everything || self.ids.contains(entity) || self.domains.contains(id::domain(entity))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Facts, State};

    #[test]
    fn a_request_on_another_thread_keeps_its_snapshot_and_its_own_misses() {
        let mut facts = Facts::default();
        facts.snapshot_mut().watched.ids.insert("light.hall".into());
        facts.snapshot_mut().states.add(vec![State::sample("light.hall", "on", json!({}))]);
        let snapshot = facts.snapshot.clone();
        facts.snapshot_mut().states.add(vec![State::sample("light.hall", "off", json!({}))]);

        let other = std::thread::spawn(|| {
            let facts = Facts { snapshot, ..Facts::default() };
            assert!(facts.state("light.attic").is_none() && facts.complete().is_err());
            facts.state("light.hall").unwrap().state.clone()
        });
        assert_eq!(other.join().unwrap(), "on");
        assert_eq!(facts.state("light.hall").unwrap().state, "off");
        assert!(facts.complete().is_ok());
    }
}
