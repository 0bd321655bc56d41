//! The mirror's copy of the house, and what outdates each part of it.
//!
//! States follow the server's events. Every other fact is dropped when an event says that it may have changed, and is
//! fetched again by the next request that needs it. So a forged event costs a round trip, and can plant nothing.

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::client::{Event, Query, Read};
use crate::facts::snapshot::{Answer, Snapshot};
use crate::media::is_music_assistant;
use crate::{State, id};

/// The most answers and entries that are kept, so that asking about things that do not exist cannot fill the memory.
const MOST_KEPT: usize = 100_000;

/// A part of the house that events say has changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Areas,
    Floors,
    Labels,
    Devices,
    Entities,
    Services,
    ServerSettings,
    /// Which entities are loaded, and which are members of which.
    Structure,
}

/// The events that the mirror follows. Any token may subscribe to them.
pub(super) const EVENTS: [(&str, Topic); 9] = [
    ("area_registry_updated", Topic::Areas),
    ("floor_registry_updated", Topic::Floors),
    ("label_registry_updated", Topic::Labels),
    ("device_registry_updated", Topic::Devices),
    ("entity_registry_updated", Topic::Entities),
    ("service_registered", Topic::Services),
    ("service_removed", Topic::Services),
    ("core_config_updated", Topic::ServerSettings),
    ("component_loaded", Topic::ServerSettings),
];

/// What outdates the answer to a query; `None` if no event tells, so that the answer is never kept.
fn depends_on(query: &Query) -> Option<&'static [Topic]> {
    use Topic::{Areas, Devices, Entities, Floors, Labels, ServerSettings, Services, Structure};
    Some(match query.read()? {
        Read::Areas => &[Areas],
        Read::Floors => &[Floors],
        Read::Labels => &[Labels],
        Read::Devices => &[Devices],
        Read::Registry => &[Entities],
        Read::GetServices => &[Services],
        Read::GetConfig => &[ServerSettings],
        Read::Sources => &[Structure],
        Read::Related | Read::ExtractFromTarget => &[Areas, Floors, Labels, Devices, Entities, Structure],
        // Each of these goes when its own entity is reloaded.
        Read::ScriptConfig | Read::AutomationConfig => &[],
        // This is asked again before every write that may be critical.
        Read::CurrentUser => &[],
        _ => return None,
    })
}

/// Whether the mirror keeps the answer to a query.
pub(super) fn is_kept(query: &Query) -> bool {
    depends_on(query).is_some()
}

/// An entity with its new state; `None` if it has been removed.
pub(super) type StateChange = (String, Option<Arc<State>>);

/// The copy.
pub(super) struct Replica {
    pub snapshot: Arc<Snapshot>,
    /// Counts the times that facts were outdated. An answer that was asked for before such a time is not kept.
    pub revision: u64,
}

impl Replica {
    /// A copy of the states in the first event of a subscription to all of them.
    pub fn new(all_states: Event) -> Self {
        let mut snapshot = Snapshot::default();
        snapshot.watched.everything = true;
        all_states.apply(&mut snapshot.states);
        Self { snapshot: Arc::new(snapshot), revision: 0 }
    }

    /// Keeps an answer that was asked for at `revision`, if events will tell when it is outdated.
    pub fn keep_answer(&mut self, query: &Query, answer: &Arc<Answer>, revision: u64) {
        // The server works out the services in the background, and all else in one step between two events.
        let may_be_outdated = revision != self.revision && query.read() == Some(Read::GetServices);
        if is_kept(query) && !may_be_outdated && !answer.is_rejection() {
            let snapshot = Arc::make_mut(&mut self.snapshot);
            if snapshot.answers.len() >= MOST_KEPT {
                snapshot.answers = Arc::default();
            }
            snapshot.add_answer(query.clone(), answer.clone());
        }
    }

    /// Keeps the registry entries of some entities.
    pub fn keep_entries(&mut self, ids: Vec<String>, reply: &RawValue) -> serde_json::Result<()> {
        let snapshot = Arc::make_mut(&mut self.snapshot);
        if snapshot.entries.len() >= MOST_KEPT + snapshot.states.len() {
            snapshot.entries = Arc::default();
        }
        snapshot.add_entries(ids, reply)
    }

    /// Drops what an event of [`EVENTS`] outdates.
    pub fn apply_notice(&mut self, topic: Topic, data: &Value) {
        self.drop_answers(|query| depends_on(query).is_some_and(|topics| topics.contains(&topic)));
        if topic == Topic::Entities {
            let entries = Arc::make_mut(&mut Arc::make_mut(&mut self.snapshot).entries);
            for entity in ["entity_id", "old_entity_id"].into_iter().filter_map(|key| data[key].as_str()) {
                entries.remove(entity);
            }
        }
        if matches!(topic, Topic::Areas | Topic::Floors | Topic::Devices | Topic::Entities) {
            self.drop_directories();
        }
    }

    /// Applies an event of states, and returns the changes.
    pub fn apply_states(&mut self, event: Event) -> Vec<StateChange> {
        let states = &mut Arc::make_mut(&mut self.snapshot).states;
        let before: Vec<_> = event.entities().map(|id| (id.clone(), states.shared(id).cloned())).collect();
        event.apply(states);
        let mut changes = Vec::new();
        for (entity, before) in before {
            let after = self.snapshot.states.shared(&entity).cloned();
            let both = before.as_deref().zip(after.as_deref());
            if both.is_none_or(|(before, after)| changes_structure(before, after)) {
                let config = Query::config_of(&entity);
                self.drop_answers(|query| {
                    *query == config || depends_on(query).is_some_and(|topics| topics.contains(&Topic::Structure))
                });
            }
            if both.is_none_or(|(before, after)| changes_naming(before, after)) {
                self.drop_directories();
            }
            changes.push((entity, after));
        }
        changes
    }

    fn drop_answers(&mut self, is_outdated: impl Fn(&Query) -> bool) {
        self.revision += 1;
        if self.snapshot.answers.keys().any(&is_outdated) {
            Arc::make_mut(&mut Arc::make_mut(&mut self.snapshot).answers).retain(|query, _| !is_outdated(query));
        }
    }

    fn drop_directories(&mut self) {
        Arc::make_mut(&mut self.snapshot).directories = Arc::default();
    }
}

/// Whether an entity was loaded or unloaded, or has other members. An edited script or automation is reloaded, and
/// passes through `unavailable` on the way. No other event tells a token that is not an admin's.
fn changes_structure(before: &State, after: &State) -> bool {
    let is_unloaded = |state: &State| {
        let has_config = matches!(id::domain(&state.entity_id), "script" | "automation");
        !state.is_available() && (has_config || state.attributes.contains_key("restored"))
    };
    let members =
        |state: &State| state.attributes.common().entity_id.and_then(|_| state.attributes.get("entity_id")).cloned();
    is_unloaded(before) != is_unloaded(after)
        || members(before) != members(after)
        || before.members() != after.members()
}

/// Whether anything differs that a [`Directory`](crate::names::Directory) takes from a state.
fn changes_naming(before: &State, after: &State) -> bool {
    let is_player_changed = before.domain() == "media_player"
        && (before.is_available() != after.is_available() || is_music_assistant(before) != is_music_assistant(after));
    before.name() != after.name()
        || before.class() != after.class()
        || before.members() != after.members()
        || is_player_changed
}
