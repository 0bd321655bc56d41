//! Calls that speak. Some players answer one only when the speech has ended, which may be long after our deadline.

use crate::integrations::{self, Behaviour};
use crate::model::target;
use crate::{Call, Facts, State};

/// The players that `call` speaks on; none if it is no announcement.
pub(super) fn speakers<'a>(facts: &'a Facts, call: &Call) -> Vec<&'a State> {
    let players: Vec<String> = match call.service.parts() {
        ("tts", "speak") => call.data.get("media_player_entity_id").map(target::items).unwrap_or_default(),
        ("media_player", "play_media") if call.data.get("announce") != Some(&true.into()) => Vec::new(),
        ("tts", _) | ("media_player", "play_media") | (_, "announce" | "play_announcement") => {
            call.entities().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    };
    players.iter().filter_map(|player| facts.state(player)).collect()
}

/// Whether a player that was in the state `before` is speaking, given that the server has the call and has not answered.
pub(super) fn is_speaking(facts: &Facts, before: &State) -> bool {
    let Some(now) = facts.snapshot.states.get(&before.entity_id) else { return false };
    let is_audible = matches!(now.state.as_str(), "playing" | "responding");
    // A player that was playing music shows no change.
    let answers_late = integrations::of(facts, &before.entity_id).contains(&Behaviour::AnswersAfterSpeech);
    is_audible && (before.state != now.state || answers_late)
}
