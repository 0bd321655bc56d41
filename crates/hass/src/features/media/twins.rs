//! Music Assistant adds a player of its own for each speaker, so that one speaker has two entities: twins.

use language::names::spelt_alike;

use crate::names::Entity;
use crate::{Facts, State, id};

/// The two entities of one speaker, as places in a list.
#[derive(Debug, Clone, Copy)]
struct Twins {
    /// That of the speaker's own integration.
    native: usize,
    music_assistant: usize,
}

pub(crate) fn is_music_assistant(player: &State) -> bool {
    player.attributes.contains_key("mass_player_type")
}

fn find(facts: &Facts, entities: &[Entity]) -> Vec<Twins> {
    let players = (0..entities.len()).filter(|at| id::domain(&entities[*at].id) == "media_player");
    let entry = |at: usize| facts.entry(&entities[at].id);
    let (added, natives): (Vec<_>, Vec<_>) = players.partition(|at| {
        entry(*at).is_some_and(|entry| entry.platform == "music_assistant")
            || facts.state(&entities[*at].id).is_some_and(is_music_assistant)
    });
    let mut twins = Vec::new();
    for music_assistant in added {
        // Music Assistant takes over the speaker's unique id, or its entity id, where it knows one.
        let own_id = entry(music_assistant).and_then(|entry| entry.unique_id.as_str());
        let shares_id = |at: &usize| {
            own_id.is_some_and(|id| id == entities[*at].id || entry(*at).is_some_and(|entry| entry.unique_id == id))
        };
        let shares_name = |at: &usize| {
            let (a, b) = (&entities[*at], &entities[music_assistant]);
            spelt_alike(&a.name, &b.name) && (a.area_id == b.area_id || a.area_id.is_none() || b.area_id.is_none())
        };
        let mut fitting: Vec<_> = natives.iter().copied().filter(shares_id).collect();
        if fitting.is_empty() {
            fitting = natives.iter().copied().filter(shares_name).collect();
        }
        if let [native] = fitting[..] {
            twins.push(Twins { native, music_assistant });
        }
    }
    twins
}

/// Makes a name or a place mean each speaker once: by its native entity, unless that is hidden or unavailable.
pub(crate) fn merge_twins(facts: &Facts, entities: &mut [Entity]) {
    for Twins { native, music_assistant } in find(facts, entities) {
        if entities[native].secondary || entities[music_assistant].secondary {
            continue;
        }
        let is_available = |at: usize| facts.state(&entities[at].id).is_some_and(State::is_available);
        let (kept, other) = if is_available(native) || !is_available(music_assistant) {
            (native, music_assistant)
        } else {
            (music_assistant, native)
        };
        entities[other].secondary = true;
        if entities[kept].area_id.is_none() {
            entities[kept].area_id = entities[other].area_id.clone();
        }
    }
}

/// The other entity of a player's speaker, if it has one that is available.
pub fn twin<'a>(facts: &'a Facts, player: &str) -> Option<&'a State> {
    // Only a house with Music Assistant pays for reading the registries.
    if !facts.states(&["media_player"]).into_iter().any(is_music_assistant) {
        return None;
    }
    let entities = &facts.directory(&["media_player"]).ok()?.entities;
    let mut pairs = find(facts, entities).into_iter().map(|twins| [twins.native, twins.music_assistant]);
    let pair = pairs.find(|pair| pair.iter().any(|at| entities[*at].id == player))?;
    let other = pair.into_iter().find(|at| entities[*at].id != player)?;
    facts.state(&entities[other].id).filter(|other| other.is_available())
}
