//! Which entities the house had when a name was last looked up.
//!
//! Matching a name takes the registry entries of all candidates, and those can only be asked for by id. With the
//! ids of last time, they are asked for together with the states, which saves a round trip. That is all a list is
//! used for: the candidates are always those of the live house, so a stale or damaged one only costs that trip.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use kit::store;
use net::Url;

use crate::State;

const SIZE_LIMIT: u64 = 16 << 20;

/// The hints of one house: a file in the cache for each set of domains that names are sought in.
#[derive(Clone)]
pub(crate) struct PrefetchHints {
    folder: PathBuf,
    house: String,
    read: RefCell<HashMap<PathBuf, String>>,
}

impl PrefetchHints {
    pub fn new(cache: PathBuf, house: &Url) -> Self {
        Self { folder: cache.join("prefetch"), house: house.to_string(), read: RefCell::default() }
    }

    /// The ids that were in `domains`, one on each line.
    pub fn recall(&self, domains: &[&str]) -> String {
        let read = |file: &PathBuf| store::read_text(file, SIZE_LIMIT).ok().flatten().unwrap_or_default();
        self.read.borrow_mut().entry(self.file(domains)).or_insert_with_key(read).clone()
    }

    /// Notes the entities that are in `domains` now.
    pub fn note(&self, domains: &[&str], states: &[&State]) {
        let ids = states.iter().map(|state| state.entity_id.as_str()).collect::<Vec<_>>().join("\n");
        if ids != self.recall(domains) {
            // A cache that cannot be written is none.
            let _ = store::replace(&self.file(domains), ids.as_bytes());
            self.read.borrow_mut().insert(self.file(domains), ids);
        }
    }

    fn file(&self, domains: &[&str]) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (&self.house, domains).hash(&mut hasher);
        self.folder.join(format!("{:016x}", hasher.finish()))
    }
}
