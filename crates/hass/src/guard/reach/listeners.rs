//! The automations that a change or an event sets off.

use serde_json::Value;

use super::{Walk, What};
use crate::State;
use crate::guard::triggers;

impl<'a> Walk<'a> {
    /// The automations that a helper sets off.
    pub(super) fn helper(&mut self, helper: &str, action: &str) {
        self.changed(helper, action.strip_prefix("turn_"));
        if !self.armed().is_empty() && self.facts.user().is_some_and(|user| !user.is_admin) {
            let related = self.facts.related("entity", helper);
            related
                .iter()
                .flat_map(|related| &related.automation)
                .for_each(|automation| self.entity(automation, "trigger"));
            self.record(What::Unseen("telling which automations it sets off needs an admin's token"));
        }
    }

    /// The automations that watch the state of `entity`, or of a group that holds it.
    pub(super) fn changed(&mut self, entity: &str, new_state: Option<&str>) {
        self.listeners(|config| triggers::is_triggered_by(config, entity, new_state));
        for State { entity_id: group, .. } in self.facts.states(&["group"]) {
            if self.facts.leaves(group).contains(&entity) {
                self.via(group, |walk| walk.listeners(|config| triggers::is_triggered_by(config, group, new_state)));
            }
        }
    }

    /// An event stays unseen even so, as programs outside the server may listen for it too.
    pub(super) fn event(&mut self, kind: &str) {
        self.via(&format!("the event {kind}"), |walk| {
            walk.record(What::Unseen("any program may listen for it"));
            walk.listeners(|config| triggers::listens_for(config, kind));
        });
    }

    /// Follows the automations that `is_set_off` picks by their configuration, which only an admin can read.
    fn listeners(&mut self, is_set_off: impl Fn(&Value) -> bool) {
        for State { entity_id: automation, .. } in self.armed().into_iter().filter(|_| self.facts.is_admin()) {
            let config = self.facts.config(automation);
            if config.map_or_else(|| self.facts.complete().is_ok(), &is_set_off) {
                self.entity(automation, "trigger");
            }
        }
    }

    fn armed(&self) -> Vec<&'a State> {
        // An earlier step may have enabled an automation.
        let is_late = self.chain.iter().filter(|link| !link.starts_with("group.")).count() > 1;
        let is_armed = |automation: &&State| automation.state == "on" || is_late && automation.is_available();
        self.facts.states(&["automation"]).into_iter().filter(is_armed).collect()
    }
}
