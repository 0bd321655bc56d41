//! Media players: which one is meant, and what a search finds on it.

mod search;
mod twins;

use chrono::TimeDelta;
use kit::{Kind, Result};
pub use search::{Hit, can_play, play, search};
pub use twins::twin;
pub(crate) use twins::{is_music_assistant, merge_twins};

use crate::log::Event;
use crate::{Facts, House, Origin, Service, State, Target};

pub(crate) const PLAY_MEDIA: u64 = 512;
const SELECT_SOURCE: u64 = 2048;
const BROWSE: u64 = 131_072;
const SEARCH: u64 = 4_194_304;

/// For how long a player that was paused ranks with those that play, and a `pause` or `stop` can be repeated.
const JUST_PAUSED: TimeDelta = TimeDelta::minutes(10);

/// How far back in the action log a repetition is looked for.
const LINES_LOOKED_AT: usize = 200;

/// What a player must be able to do, to be chosen when none is named.
pub struct Requirement<'a> {
    /// What it has to be able to do, in words that follow "can".
    pub ability: &'a str,
    /// Whether a player can.
    pub is_able: &'a dyn Fn(&State) -> bool,
}

/// Whether a player is playing or paused.
pub fn is_active(player: &State) -> bool {
    matches!(player.state.as_str(), "playing" | "buffering" | "paused")
}

/// Whether a player makes sound, or is about to.
pub fn is_playing(player: &State) -> bool {
    is_active(player) && player.state != "paused"
}

/// Whether free text can be played on a player.
pub fn can_search(player: &State) -> bool {
    player.supports(PLAY_MEDIA) && (player.supports(SEARCH) || player.supports(BROWSE) || is_music_assistant(player))
}

/// The players that `name` means; without one, the active player. If several play that meet the requirement, none
/// is chosen. Music is started elsewhere only if nothing is active and just one player could do it.
pub fn players(facts: &Facts, name: Option<&str>, requirement: &Requirement<'_>) -> Result<Vec<Target>> {
    if let Some(name) = name {
        let mut found = facts.find_in("media_player", Some(name))?;
        if crate::id::normalise(name).is_none() {
            for target in &mut found {
                if let Some(player) = facts.state(&target.id) {
                    target.id = better_twin(facts, player, requirement).entity_id.clone();
                }
            }
        }
        return Ok(found);
    }
    let mut all = facts.candidates(&["media_player"]);
    facts.complete()?;
    all.retain(|player| better_twin(facts, player, requirement).entity_id == player.entity_id);
    facts.complete()?;

    let able: Vec<_> =
        all.iter().copied().filter(|player| player.is_available() && (requirement.is_able)(player)).collect();
    let refusal = |error: kit::Error, players: &[&State]| {
        Err(error.candidates(players.iter().take(12).map(|player| &player.entity_id)).hint("name one with --player"))
    };
    let playing = playing_apart(&able);
    if playing.len() > 1 {
        return refusal(Kind::NotFound.error(format!("{} players are playing", playing.len())), &playing);
    }
    let now = facts.clock.now();
    let rank = |player: &&State| (is_playing(player) || now - player.last_updated < JUST_PAUSED, player.last_updated);
    let latest = all.iter().copied().filter(|player| is_active(player)).max_by_key(rank);
    let chosen = match (latest, &playing[..], &able[..]) {
        (Some(latest), [player], _) if is_playing(latest) => *player,
        (Some(latest), ..) if (requirement.is_able)(latest) => latest,
        (Some(latest), ..) => {
            return refusal(Kind::Failed.error(format!("{} cannot {}", latest.entity_id, requirement.ability)), &able);
        }
        (None, _, [player]) => *player,
        (None, ..) => return refusal(Kind::NotFound.error("no player is active"), &able),
    };
    Ok(vec![Target::new(&chosen.entity_id, Origin::Named)])
}

/// Which of a speaker's entities to use: one that is able, then one that is active, then Music Assistant's, which
/// holds the queue.
fn better_twin<'a>(facts: &'a Facts, player: &'a State, requirement: &Requirement<'_>) -> &'a State {
    let rank = |one: &State| {
        (one.is_available() && (requirement.is_able)(one), is_playing(one), is_active(one), is_music_assistant(one))
    };
    twin(facts, &player.entity_id).filter(|twin| rank(twin) > rank(player)).unwrap_or(player)
}

/// The players that play something of their own. Joined players count once, as their leader, who is listed first.
fn playing_apart<'a>(players: &[&'a State]) -> Vec<&'a State> {
    let playing: Vec<_> = players.iter().copied().filter(|player| is_playing(player)).collect();
    let plays = |id: &str| playing.iter().any(|player| player.entity_id == id);
    let is_counted_elsewhere = |player: &State| {
        let leader = player.list("group_members").next();
        let follows = leader.is_some_and(|leader| leader != player.entity_id && plays(leader));
        // A group helper only mirrors its members.
        follows || player.members().into_iter().any(plays)
    };
    playing.iter().copied().filter(|player| !is_counted_elsewhere(player)).collect()
}

/// The players that a `pause` or `stop` has just silenced. A stopped player looks like one whose music has run
/// out, so only the action log can tell that a command is a repetition, which must not move on to the next room.
#[derive(Debug, Default)]
pub struct RecentlyPaused(Vec<String>);

impl RecentlyPaused {
    /// Those of our last write to a player, if that was recent and `service` repeats it or resumes after it.
    pub fn by(service: &Service, house: &House) -> Result<Self> {
        let silencing = match service.name.as_str() {
            "media_pause" => &["media_player.media_pause"][..],
            "media_stop" => &["media_player.media_stop"],
            "media_play" => &["media_player.media_pause", "media_player.media_stop"],
            _ => return Ok(Self::default()),
        };
        let (since, url) = (house.clock.now() - JUST_PAUSED, house.endpoint().url.to_string());
        let recent = house.log().newest_first()?.take(LINES_LOOKED_AT).take_while(|line| line.time > since);
        let mut calls = recent.filter(|line| line.event == Event::Write && line.house == url).map(|line| line.calls);
        let last =
            calls.find(|calls| calls[0]["service"].as_str().is_some_and(|name| name.starts_with("media_player.")));
        let same = last.filter(|calls| silencing.iter().any(|name| calls[0]["service"] == *name));
        Ok(Self(same.map(|calls| crate::model::target::items(&calls[0]["entities"])).unwrap_or_default()))
    }

    /// These players, if they are still silent and no player has started since.
    pub fn if_still_silent(&self, facts: &Facts) -> Option<Vec<Target>> {
        let all = facts.states(&["media_player"]);
        let since = all.iter().filter(|player| self.0.contains(&player.entity_id)).map(|one| one.last_changed).max()?;
        let has_started =
            |player: &&State| is_playing(player) && (player.last_changed > since || self.0.contains(&player.entity_id));
        (!all.iter().any(has_started)).then(|| self.0.iter().map(|id| Target::new(id, Origin::Named)).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn joined_players_and_group_helpers_are_not_counted_twice() {
        let joined = json!({"group_members": ["media_player.b", "media_player.a"]});
        let players = [
            State::sample("media_player.a", "playing", joined.clone()),
            State::sample("media_player.b", "playing", joined),
            State::sample("media_player.c", "paused", json!({})),
            State::sample("media_player.d", "buffering", json!({})),
            State::sample("media_player.all", "playing", json!({"entity_id": ["media_player.c", "media_player.d"]})),
        ];
        let apart = playing_apart(&players.each_ref());
        assert_eq!(apart.iter().map(|it| &it.entity_id).collect::<Vec<_>>(), ["media_player.b", "media_player.d"]);
    }
}
