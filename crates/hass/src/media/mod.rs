//! Media players: which one is meant, and what a search finds on it.

mod search;

use chrono::{TimeDelta, Utc};
use kit::{Kind, Result};
pub use search::{Hit, can_play, play, search};

use crate::{Facts, Origin, State, Target};

pub(crate) const PLAY_MEDIA: u64 = 512;
const SELECT_SOURCE: u64 = 2048;
const BROWSE: u64 = 131_072;
const SEARCH: u64 = 4_194_304;

/// For how long a player that was paused ranks with those that play, so that a second `pause` stays in its room.
const JUST_PAUSED: TimeDelta = TimeDelta::minutes(10);

/// How a player is chosen when none is named.
pub struct Wish<'a> {
    /// What it has to be able to do, in words that follow "can".
    pub ability: &'a str,
    /// Whether a player can.
    pub is_able: &'a dyn Fn(&State) -> bool,
}

/// Whether a player is playing or paused.
pub fn is_active(player: &State) -> bool {
    matches!(player.state.as_str(), "playing" | "buffering" | "paused")
}

/// Whether free text can be played on a player.
pub fn can_search(player: &State) -> bool {
    player.supports(PLAY_MEDIA) && (player.supports(SEARCH) || player.supports(BROWSE) || is_music_assistant(player))
}

fn is_music_assistant(player: &State) -> bool {
    player.attributes.contains_key("mass_player_type")
}

/// The players that `name` means; without one, the active player. Of several, that is the one that was last
/// used, whatever is wished. Music is started elsewhere only if nothing is active and just one player could do it.
pub fn players(facts: &Facts, name: Option<&str>, wish: &Wish<'_>) -> Result<Vec<Target>> {
    if name.is_some() {
        return facts.find_in("media_player", name);
    }
    let all = facts.states(&["media_player"]);
    facts.complete()?;
    let able: Vec<_> = all.iter().filter(|player| player.is_available() && (wish.is_able)(player)).collect();
    let now = Utc::now();
    let rank =
        |player: &&&State| (player.state != "paused" || now - player.last_updated < JUST_PAUSED, player.last_updated);
    let chosen = match (all.iter().filter(|player| is_active(player)).max_by_key(rank), &able[..]) {
        (Some(player), _) if (wish.is_able)(player) => player,
        (None, [player]) => *player,
        (active, _) => {
            let error = match active {
                Some(active) => Kind::Failed.error(format!("{} cannot {}", active.entity_id, wish.ability)),
                None => Kind::NotFound.error("no player is active"),
            };
            return Err(error
                .candidates(able.iter().take(12).map(|player| &player.entity_id))
                .hint("name one with --player"));
        }
    };
    Ok(vec![Target::new(&chosen.entity_id, Origin::Named)])
}
