//! States by entity id.

use crate::State;

/// States in the order of their ids. For thousands, a sorted list costs a third of a map to build.
#[derive(Default)]
pub(crate) struct States(Vec<State>);

impl States {
    fn place(&self, entity: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|state| state.entity_id.as_str().cmp(entity))
    }

    pub fn get(&self, entity: &str) -> Option<&State> {
        self.0.get(self.place(entity).ok()?)
    }

    pub fn get_mut(&mut self, entity: &str) -> Option<&mut State> {
        self.place(entity).ok().and_then(|at| self.0.get_mut(at))
    }

    pub fn all(&self) -> &[State] {
        &self.0
    }

    /// Adds states, in place of any with the same ids.
    pub fn add(&mut self, mut new: Vec<State>) {
        new.sort_unstable_by(|a, b| a.entity_id.cmp(&b.entity_id));
        let new = Self(new);
        self.0.retain(|old| new.place(&old.entity_id).is_err());
        if self.0.is_empty() {
            *self = new;
        } else {
            // The stable sort merges two sorted runs in one pass.
            self.0.extend(new.0);
            self.0.sort_by(|a, b| a.entity_id.cmp(&b.entity_id));
        }
    }

    pub fn remove(&mut self, entity: &str) {
        drop(self.place(entity).map(|at| self.0.remove(at)));
    }
}
