//! Media players: which one is meant, and what a search finds on it.

mod search;

use kit::{Kind, Result};
pub use search::{Hit, can_play, play, search};

use crate::{Facts, Origin, State, Target};

pub(crate) const PLAY_MEDIA: u64 = 512;
const SELECT_SOURCE: u64 = 2048;
const BROWSE: u64 = 131_072;
const SEARCH: u64 = 4_194_304;

/// How a player is chosen when none is named.
pub struct Wish<'a> {
    /// What it has to be able to do, in words that follow "can".
    pub ability: &'a str,
    /// Whether a player can.
    pub is_able: &'a dyn Fn(&State) -> bool,
    /// Whether a paused player comes before a playing one, as for resuming.
    pub prefers_paused: bool,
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
/// used. Music is started elsewhere only if nothing is active and just one player could do it.
pub fn players(facts: &Facts, name: Option<&str>, wish: &Wish<'_>) -> Result<Vec<Target>> {
    if name.is_some() {
        return facts.find_in("media_player", name);
    }
    let all = facts.states(&["media_player"]);
    facts.complete()?;
    let able: Vec<_> = all.iter().filter(|player| player.is_available() && (wish.is_able)(player)).collect();
    let rank = |player: &&&&State| ((player.state == "paused") == wish.prefers_paused, player.last_updated);
    let active = all.iter().find(|player| is_active(player));
    let chosen = match (able.iter().filter(|player| is_active(player)).max_by_key(rank), active, &able[..]) {
        (Some(player), ..) | (None, None, [player]) => player,
        (None, active, _) => {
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
