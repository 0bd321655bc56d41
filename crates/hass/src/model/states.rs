//! States by entity id.

use std::sync::Arc;

use crate::State;

/// States in the order of their ids. For thousands, a sorted list costs a third of a map to build.
/// A copy of the list shares the states.
#[derive(Clone, Default)]
pub(crate) struct States(Vec<Arc<State>>);

impl States {
    fn position(&self, entity: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|state| state.entity_id.as_str().cmp(entity))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, entity: &str) -> Option<&State> {
        self.shared(entity).map(Arc::as_ref)
    }

    pub fn shared(&self, entity: &str) -> Option<&Arc<State>> {
        self.0.get(self.position(entity).ok()?)
    }

    pub fn get_mut(&mut self, entity: &str) -> Option<&mut State> {
        self.position(entity).ok().map(|at| Arc::make_mut(&mut self.0[at]))
    }

    /// The states in some domains, or in all if none is given.
    pub fn in_domains(&self, domains: &[&str]) -> Vec<&State> {
        if domains.is_empty() {
            return self.0.iter().map(Arc::as_ref).collect();
        }
        // The slash follows the dot in ASCII, so these two enclose the ids of a domain.
        let place_of = |domain, mark| self.position(&format!("{domain}{mark}")).unwrap_or_else(|at| at);
        let mut runs: Vec<_> = domains.iter().map(|domain| (place_of(domain, '.'), place_of(domain, '/'))).collect();
        runs.sort_unstable();
        runs.dedup();
        runs.into_iter().flat_map(|(start, end)| &self.0[start..end]).map(Arc::as_ref).collect()
    }

    /// Adds states, in place of any with the same ids.
    pub fn add(&mut self, mut new: Vec<State>) {
        new.sort_unstable_by(|a, b| a.entity_id.cmp(&b.entity_id));
        let mut new = Self(new.into_iter().map(Arc::new).collect());
        if let [state] = &new.0[..] {
            return self.set(&state.entity_id, Some(state.clone()));
        }
        self.0.retain(|old| new.position(&old.entity_id).is_err());
        self.0.append(&mut new.0);
        // The stable sort merges two sorted runs in one pass.
        self.0.sort_by(|a, b| a.entity_id.cmp(&b.entity_id));
    }

    /// Replaces, adds or removes one entity's state.
    pub fn set(&mut self, entity: &str, state: Option<Arc<State>>) {
        match (self.position(entity), state) {
            (Ok(at), Some(state)) => self.0[at] = state,
            (Ok(at), None) => drop(self.0.remove(at)),
            (Err(at), Some(state)) => self.0.insert(at, state),
            (Err(_), None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_holds_no_entity_of_one_that_begins_alike() {
        let ids = ["light_x.a", "light.b", "lights.a", "fan.a", "light.a", "lock.a"];
        let mut states = States::default();
        states.add(ids.iter().map(|id| State::sample(id, "on", serde_json::Value::Null)).collect());
        let found = states.in_domains(&["light", "fan", "light", "cover"]);
        assert_eq!(found.iter().map(|state| &state.entity_id).collect::<Vec<_>>(), ["fan.a", "light.a", "light.b"]);
    }
}
