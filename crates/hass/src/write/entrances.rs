//! An entrance that is already as asked gets no command, because many openers have one button for both ways.
//!
//! This takes two steps. Before the guard plans, `separate_calls` gives such an entrance a call of its own. After the
//! guard has permitted the calls, `withhold` takes it out. So the guard's answer does not depend on a door's state.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::expect;
use super::subject::Subject;
use crate::guard::{ENTRANCES, Permit, Rules};
use crate::integrations::{self, Behaviour};
use crate::{Call, Facts, Intent, Origin, Service, State, Target};

/// Classes of cover that are certainly no entrance. A `window` may be one, as it is Z-Wave's default class.
const NO_ENTRANCES: [&str; 6] = ["awning", "blind", "curtain", "damper", "shade", "shutter"];

const SET_POSITION: u64 = 4;
const STOP: u64 = 8;
/// The services that drive a cover, each with the feature that it needs.
const DRIVES: [(&str, u64); 4] =
    [("open_cover", 1), ("close_cover", 2), ("set_cover_position", SET_POSITION), ("stop_cover", STOP)];

/// Tells which covers must not get a command.
pub(super) struct Entrances<'a> {
    pub facts: &'a Facts,
    pub rules: &'a Rules,
}

impl Entrances<'_> {
    /// Rewrites the calls that would reach an entrance through a group or `scene.apply`, where it needs no command.
    pub fn separate_calls(&self, intent: &mut Intent) {
        let mut calls = Vec::new();
        for mut call in std::mem::take(&mut intent.calls) {
            if call.service.parts() != ("scene", "apply") {
                calls.push(call);
                continue;
            }
            let own_calls = self.take_from_scene(&mut call);
            let is_empty = call.data.get("entities").and_then(Value::as_object).is_some_and(Map::is_empty);
            if own_calls.is_empty() || !is_empty {
                calls.push(call);
            }
            calls.extend(own_calls);
        }
        for call in calls {
            if call.service.domain == "cover" {
                self.add_by_member(call, intent);
            } else {
                intent.calls.push(call);
            }
        }
    }

    /// Takes the entrances that are as asked out of `permit`, and returns them to be reported on.
    pub fn withhold(&self, permit: &mut Permit) -> Vec<Subject> {
        let mut subjects = Vec::new();
        let mut withheld = HashSet::new();
        for call in permit.calls().map(|permitted| permitted.call()) {
            for cover in self.already_in_position(call) {
                withheld.insert((call.service.clone(), cover.entity_id.clone()));
                let mut subject = Subject::of_entity(self.facts, cover);
                subject.learn(expect::of_call(&call.service, &call.data, cover));
                subjects.push(subject);
            }
        }
        permit.drop_targets(|service, target| withheld.contains(&(service.clone(), target.id.clone())));
        subjects
    }

    /// The targets of `call` that are entrances and need no command.
    pub fn already_in_position(&self, call: &Call) -> Vec<&State> {
        let covers = call.entities().filter(|_| call.service.domain == "cover").filter_map(|id| self.facts.state(id));
        covers.filter(|cover| cover.members().is_empty() && self.needs_no_command(call, cover)).collect()
    }

    fn needs_no_command(&self, call: &Call, cover: &State) -> bool {
        self.is_entrance(cover) && is_as_asked(&call.service.name, &call.data, cover)
    }

    fn is_entrance(&self, cover: &State) -> bool {
        let original_class =
            self.facts.entry(&cover.entity_id).and_then(|entry| entry.original_device_class.as_deref());
        let is_certain = [cover.class(), original_class].into_iter().flatten().any(|class| ENTRANCES.contains(&class))
            || integrations::of(self.facts, &cover.entity_id).contains(&Behaviour::OnePulse)
            || self.rules.critical_entities.matches(&cover.entity_id);
        // A one-way radio blind often has no class, and the state that is assumed of it is often wrong.
        let is_possible = !cover.is_assumed() && cover.class().is_none_or(|class| !NO_ENTRANCES.contains(&class));
        is_certain || is_possible
    }

    fn leaves<'b>(&'b self, entity: &'b str) -> impl Iterator<Item = &'b State> {
        self.facts.leaves(entity).into_iter().filter_map(|leaf| self.facts.state(leaf))
    }

    /// Removes from a `scene.apply` each cover that is or holds an entrance which needs no command, and returns calls
    /// that do the same. The server would send one whenever the scene leaves out a position that the cover shows.
    fn take_from_scene(&self, scene: &mut Call) -> Vec<Call> {
        let Some(members) = scene.data.get_mut("entities").and_then(Value::as_object_mut) else { return Vec::new() };
        let mut calls = Vec::new();
        members.retain(|member, wanted| {
            let id = member.trim().to_lowercase();
            let Some(cover) = self.facts.state(&id).filter(|state| state.domain() == "cover") else { return true };
            let Some(call) = call_for_scene(cover, wanted) else { return true };
            if !self.leaves(&id).any(|leaf| self.needs_no_command(&call, leaf)) {
                return true;
            }
            let target = Target::new(&id, Origin::Included);
            calls.push(call.at(&target));
            if let Some(tilt) = wanted.get("current_tilt_position") {
                calls.push(cover_call("set_cover_tilt_position", Some(("tilt_position", tilt))).at(&target));
            }
            false
        });
        calls
    }

    /// Adds `call` to `intent`. A group passes a command on to every member, so it is replaced by its members if one
    /// of them is an entrance that needs no command or would get it twice.
    fn add_by_member(&self, call: Call, intent: &mut Intent) {
        let reached: Vec<&str> = call.entities().flat_map(|target| self.facts.leaves(target)).collect();
        let is_reached_twice = |leaf: &State| reached.iter().filter(|id| **id == leaf.entity_id).count() > 1;
        let mut addressed: HashSet<String> = call.entities().map(str::to_owned).collect();
        let mut kept = Call { targets: Vec::new(), ..call.clone() };
        let mut member_calls = Vec::new();
        for target in &call.targets {
            let group = self.facts.state(&target.id).filter(|state| !state.members().is_empty());
            let Some((passed_on, feature)) = group.and_then(|group| passed_on(&call, group)) else {
                kept.targets.push(target.clone());
                continue;
            };
            let is_at_risk = |leaf: &State| {
                self.needs_no_command(&passed_on, leaf) || self.is_entrance(leaf) && is_reached_twice(leaf)
            };
            if !self.leaves(&target.id).any(is_at_risk) {
                kept.targets.push(target.clone());
                continue;
            }
            intent.through.push(target.id.clone());
            for leaf in self.leaves(&target.id).filter(|leaf| leaf.supports(feature) || !leaf.is_available()) {
                if addressed.insert(leaf.entity_id.clone()) {
                    member_calls.push(passed_on.clone().at(&target.member(&leaf.entity_id)));
                }
            }
        }
        if !kept.targets.is_empty() || call.targets.is_empty() {
            intent.calls.push(kept);
        }
        for member_call in member_calls {
            intent.add(member_call);
        }
    }
}

/// Whether a cover is where a service would take it, or on its way there.
fn is_as_asked(service: &str, data: &Map<String, Value>, cover: &State) -> bool {
    let position = cover.number("current_position");
    let wanted = match service {
        "close_cover" => Some(0.0),
        "open_cover" => Some(100.0),
        "set_cover_position" => data.get("position").and_then(Value::as_f64),
        // A drive that takes positions has a real stop command, and may move without showing it.
        "stop_cover" if cover.supports(SET_POSITION) || cover.is_assumed() => None,
        "stop_cover" => return matches!(cover.state.as_str(), "open" | "closed"),
        _ => None,
    };
    let Some(wanted) = wanted else { return false };
    match cover.state.as_str() {
        "closed" | "closing" => wanted == 0.0,
        "opening" => wanted == 100.0,
        "open" => wanted > 0.0 && position.unwrap_or(100.0) == wanted,
        _ => false,
    }
}

/// The call that a group passes on to its members, and the feature that they need for it.
fn passed_on(call: &Call, group: &State) -> Option<(Call, u64)> {
    let service = match (call.service.name.as_str(), group.state.as_str()) {
        ("toggle", "opening" | "closing") if group.supports(STOP) => "stop_cover",
        ("toggle", "closed" | "closing") => "open_cover",
        ("toggle", _) => "close_cover",
        (service, _) => service,
    };
    let (_, feature) = DRIVES.iter().find(|(name, _)| *name == service)?;
    Some((Call::new(Service::new("cover", service), call.data.clone()), *feature))
}

/// The call that takes a cover to the state that a scene has for it.
fn call_for_scene(cover: &State, wanted: &Value) -> Option<Call> {
    let position = wanted.get("current_position").filter(|position| position.is_number());
    match wanted.get("state").unwrap_or(wanted).as_str()? {
        _ if position.is_some() && cover.supports(SET_POSITION) => {
            Some(cover_call("set_cover_position", position.map(|position| ("position", position))))
        }
        "closed" | "closing" => Some(cover_call("close_cover", None)),
        "open" | "opening" => Some(cover_call("open_cover", None)),
        _ => None,
    }
}

fn cover_call(service: &str, field: Option<(&str, &Value)>) -> Call {
    let data = field.into_iter().map(|(name, value)| (name.to_owned(), value.clone())).collect();
    Call::new(Service::new("cover", service), data)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cover_is_as_asked_when_it_is_there_or_on_its_way() {
        for (service, state, attributes, expected) in [
            ("close_cover", "closed", json!({}), true),
            ("close_cover", "closing", json!({}), true),
            ("close_cover", "opening", json!({}), false),
            ("close_cover", "unknown", json!({}), false),
            ("close_cover", "open", json!({"current_position": 0}), false),
            ("open_cover", "open", json!({}), true),
            ("open_cover", "open", json!({"current_position": 40}), false),
            ("open_cover", "closing", json!({"current_position": 100}), false),
            ("set_cover_position", "open", json!({"current_position": 40}), true),
            ("set_cover_position", "opening", json!({"current_position": 40}), false),
            ("stop_cover", "closed", json!({"supported_features": 11}), true),
            ("stop_cover", "closing", json!({"supported_features": 11}), false),
            ("stop_cover", "open", json!({"supported_features": 15}), false),
            ("toggle", "closed", json!({}), false),
        ] {
            let (cover, data) = (State::sample("cover.gate", state, attributes), json!({"position": 40}));
            assert_eq!(is_as_asked(service, data.as_object().unwrap(), &cover), expected, "{service} {cover:?}");
        }
    }
}
