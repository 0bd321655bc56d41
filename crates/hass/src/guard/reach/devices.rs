//! What stands behind a scene or an ordinary entity.

use super::{RESTORE, Walk, What};
use crate::guard::tables;
use crate::registry::Entry;
use crate::{State, id};

impl<'a> Walk<'a> {
    pub(super) fn scene(&mut self, scene: &'a State) {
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

    /// What stands behind or beside an ordinary entity.
    pub(super) fn device(&mut self, state: &'a State, entry: Option<&'a Entry>, action: &str) {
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
}
