//! States by entity id.

use crate::State;

/// States in the order of their ids. For thousands, a sorted list costs a third of a map to build.
#[derive(Clone, Default)]
pub(crate) struct States(Vec<State>);

impl States {
    fn position(&self, entity: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|state| state.entity_id.as_str().cmp(entity))
    }

    pub fn get(&self, entity: &str) -> Option<&State> {
        self.0.get(self.position(entity).ok()?)
    }

    pub fn get_mut(&mut self, entity: &str) -> Option<&mut State> {
        self.position(entity).ok().and_then(|at| self.0.get_mut(at))
    }

    /// The states in some domains, or in all if none is given.
    pub fn in_domains(&self, domains: &[&str]) -> Vec<&State> {
        self.0.iter().filter(|state| domains.is_empty() || domains.contains(&state.domain())).collect()
    }

    /// Adds states, in place of any with the same ids.
    pub fn add(&mut self, mut new: Vec<State>) {
        new.sort_unstable_by(|a, b| a.entity_id.cmp(&b.entity_id));
        let new = Self(new);
        self.0.retain(|old| new.position(&old.entity_id).is_err());
        if self.0.is_empty() {
            *self = new;
        } else {
            // The stable sort merges two sorted runs in one pass.
            self.0.extend(new.0);
            self.0.sort_by(|a, b| a.entity_id.cmp(&b.entity_id));
        }
    }

    pub fn remove(&mut self, entity: &str) {
        drop(self.position(entity).map(|at| self.0.remove(at)));
    }
}
