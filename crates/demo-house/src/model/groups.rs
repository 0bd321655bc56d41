//! Entities that have no state of their own: groups, mirrors, and switches shown as something else.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Context, Entity, HomeState, Patch};
use crate::json::Fields;

impl HomeState {
    /// The entities behind a group or wrapper; none for any other entity.
    pub fn behind<'a>(&'a self, entity: &'a Entity) -> Vec<&'a Entity> {
        sources(entity).into_iter().filter_map(|id| self.entities.get(id)).collect()
    }

    pub(super) fn update_followers(&mut self, id: &str, context: &Context) {
        let followers = self.entities.values().filter(|entity| sources(entity).contains(&id));
        let patches: Vec<_> =
            followers.filter_map(|follower| Some((follower.id().to_owned(), self.mirror(follower)?))).collect();
        for (follower, patch) in patches {
            self.update(&follower, patch, context);
        }
    }

    /// What a group or wrapper should show, given the entities behind it.
    pub(super) fn mirror(&self, entity: &Entity) -> Option<Patch> {
        let members = self.behind(entity);
        if members.is_empty() {
            return None;
        }
        let (transitions, on, off): (&[&str], _, _) = match entity.domain() {
            "lock" => (&["jammed", "opening", "locking", "open", "unlocking"], "unlocked", "locked"),
            "cover" | "valve" => (&["opening", "closing"], "open", "closed"),
            _ => (&[], "on", "off"),
        };
        let settled = if members.iter().any(|member| member.is_on()) { on } else { off };
        let moving = transitions.iter().find(|&&state| members.iter().any(|m| m.state == state));
        let patch = Patch::state(*moving.unwrap_or(&settled));
        Some(match (entity.platform(), entity.domain()) {
            ("group", "light") => mix_lights(patch, &members),
            ("group", "cover") => patch.with("supported_features", 3),
            ("group", "lock") => patch.with("group_entities", entity.members()).with("supported_features", 1),
            _ => patch,
        })
    }
}

fn sources(entity: &Entity) -> Vec<&str> {
    match entity.platform() {
        "group" => entity.members(),
        _ => entity.row.wraps.iter().chain(&entity.row.mirrors).map(String::as_str).collect(),
    }
}

/// A light group can do what any member can, and shows their mean brightness.
fn mix_lights(mut patch: Patch, lights: &[&Entity]) -> Patch {
    let mut modes: BTreeSet<_> = lights.iter().flat_map(|light| light.memory.texts("supported_color_modes")).collect();
    for implied in ["onoff", "brightness"] {
        if modes.len() > 1 {
            modes.remove(implied);
        }
    }
    for light in lights {
        let abilities = ["min_color_temp_kelvin", "max_color_temp_kelvin", "effect_list"];
        patch = patch.with_all(light.memory.pick(&abilities));
    }
    let lit = || lights.iter().filter(|light| light.is_on()).flat_map(|light| &light.published);
    if let Some(first) = lit().find(|light| light.attributes.field("hs_color").is_some()) {
        let colour = ["color_mode", "color_temp_kelvin", "hs_color", "rgbw_color", "rgbww_color"];
        patch = patch.with_all(first.attributes.pick(&colour));
    }
    let levels: Vec<_> = lit().filter_map(|light| light.attributes.number("brightness")).collect();
    let mean = (levels.iter().sum::<f64>() as usize).checked_div(levels.len());
    let features = if patch.attributes.contains_key("effect_list") { 4 } else { 0 };
    patch.with("brightness", mean).with("supported_color_modes", json!(modes)).with("supported_features", features)
}
