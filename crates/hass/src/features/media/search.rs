//! From words to something that a player can play, by whatever means it has.

use std::collections::HashSet;

use kit::{Error, Kind, Result};
use language::names::fold;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{BROWSE, PLAY_MEDIA, SEARCH, SELECT_SOURCE, is_music_assistant};
use crate::request::{self, Params};
use crate::{Call, Facts, Intent, Service, State, Target};

/// How deep and how wide a library is browsed. Each level costs a round trip.
const LEVELS: usize = 4;
const FOLDERS_A_LEVEL: usize = 24;

/// Something that was found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hit {
    /// Its title.
    pub title: String,
    /// What it is, such as `track` or `playlist`.
    pub media_class: String,
    /// What the player knows it by.
    pub media_content_id: String,
    /// The kind of that id.
    pub media_content_type: String,
    #[serde(skip_serializing)]
    can_play: bool,
    #[serde(skip_serializing)]
    can_expand: bool,
}

#[derive(Deserialize)]
struct Listing {
    #[serde(default, alias = "result")]
    children: Option<Vec<Hit>>,
}

fn listing<'a>(facts: &'a Facts, service: &str, player: &State, data: Value) -> Result<&'a [Hit]> {
    let answer = facts.response::<Listing>(&Service::new("media_player", service), &player.entity_id, data)?;
    Ok(answer.and_then(|answer| answer.children.as_deref()).unwrap_or_default())
}

/// What a player can play that fits `query`, best first. Finding nothing is an error.
pub fn search(facts: &Facts, player: &State, query: &str) -> Result<Vec<Hit>> {
    if !player.is_available() {
        return Err(Kind::Failed.error(format!("{} is unavailable", player.entity_id)));
    }
    if !player.supports(SEARCH) && !player.supports(BROWSE) {
        return Err(cannot_search(facts, player));
    }
    let mut found = Ok(Vec::new());
    if player.supports(SEARCH) {
        let listed = listing(facts, "search_media", player, json!({"search_query": query}));
        found = listed.map(|hits| hits.iter().filter(|hit| hit.can_play).cloned().collect());
        facts.complete()?;
    }
    // A search may cover less than the library: Sonos leaves out its favourites. Music Assistant's covers all.
    let is_searched_whole = player.supports(SEARCH) && is_music_assistant(player);
    if player.supports(BROWSE) && !is_searched_whole && !found.as_ref().is_ok_and(|hits| !hits.is_empty()) {
        let browsed = browse(facts, player, query)?;
        if !browsed.is_empty() {
            found = Ok(browsed);
        }
    }
    let mut hits = found?;
    hits.sort_by_cached_key(|hit| fold(&hit.title) != fold(query));
    if hits.is_empty() {
        return Err(Kind::NotFound
            .error(format!("nothing was found for {query:?} on {}", player.entity_id))
            .hint("try other words, or a URI"));
    }
    Ok(hits)
}

fn cannot_search(facts: &Facts, player: &State) -> Error {
    let able = facts.states(&["media_player"]).into_iter().filter(|other| super::can_search(other));
    Kind::Failed
        .error(format!("{} cannot search, so it was left as it is", player.entity_id))
        .candidates(able.take(12).map(|other| &other.entity_id))
        .hint("give a URI, or name another player with --player")
}

/// Goes through the library level by level, and stops at the first that has a title with all the words.
fn browse(facts: &Facts, player: &State, query: &str) -> Result<Vec<Hit>> {
    // Every player's library also offers the house's cameras and speech engines.
    const NO_MUSIC: [&str; 4] =
        ["media-source://camera", "media-source://tts", "media-source://image", "media-source://ai_task"];
    let query = fold(query);
    let fits = |hit: &&Hit| {
        let title = fold(&hit.title);
        hit.can_play && !query.is_empty() && query.split(' ').all(|word| title.split(' ').any(|own| own == word))
    };
    let mut level: Vec<&Hit> = listing(facts, "browse_media", player, json!({}))?.iter().collect();
    let mut seen = HashSet::new();
    for _ in 1..LEVELS {
        level.retain(|hit| !NO_MUSIC.iter().any(|source| hit.media_content_id.starts_with(source)));
        if level.iter().any(fits) {
            break;
        }
        let folders =
            level.iter().filter(|hit| hit.can_expand && seen.insert((&hit.media_content_type, &hit.media_content_id)));
        let open = |folder: &&Hit| {
            let data =
                json!({"media_content_id": folder.media_content_id, "media_content_type": folder.media_content_type});
            // One source that is down must not hide the others.
            listing(facts, "browse_media", player, data).unwrap_or_default()
        };
        level = folders.take(FOLDERS_A_LEVEL).flat_map(open).collect();
    }
    Ok(level.into_iter().filter(fits).cloned().collect())
}

/// Whether a player has the means to play `query`, which is words or a URI.
pub fn can_play(player: &State, query: &str) -> bool {
    if uri_kind(query).is_some() { player.supports(PLAY_MEDIA) } else { super::can_search(player) }
}

/// The request that plays `query`, which is words or a URI.
pub fn play(facts: &Facts, target: Target, query: &str) -> Result<Intent> {
    facts.services();
    let player =
        facts.state(&target.id).ok_or_else(|| Kind::NotFound.error(format!("there is no entity {}", target.id)))?;
    let (title, id, kind) = match uri_kind(query) {
        Some(kind) => (query.to_owned(), query.trim().to_owned(), kind.to_owned()),
        // It looks the words up itself, and raises an error if nothing fits.
        None if is_music_assistant(player) && !player.supports(SEARCH) => {
            (query.to_owned(), query.to_owned(), "music".to_owned())
        }
        None => {
            let best = search(facts, player, query)?.swap_remove(0);
            (best.title, best.media_content_id, best.media_content_type)
        }
    };
    let params = Params::json(json!({"media_content_id": id, "media_content_type": kind}));
    let service = Service::new("media_player", "play_media");
    let intent = if !player.supports(PLAY_MEDIA) && player.supports(SELECT_SOURCE) && id.starts_with("spotify:") {
        wake_spotify(facts, player, &target, Call::new(service, params.into_json()?))?
    } else {
        request::call_on(facts, &service, vec![target], &params)?
    };
    Ok(Intent { via: Some(title), ..intent })
}

/// An idle Spotify can do nothing but choose a device, so that comes first.
fn wake_spotify(facts: &Facts, player: &State, target: &Target, play: Call) -> Result<Intent> {
    let sources: Vec<_> = player.list("source_list").collect();
    let [source] = sources[..] else {
        let error = Kind::NotFound.error(format!("{} is idle and has no single device to play on", player.entity_id));
        return Err(error.candidates(sources).hint(format!("ha-ctl set {} source=NAME", player.entity_id)));
    };
    let select = Service::new("media_player", "select_source");
    let mut intent = request::call_on(facts, &select, vec![target.clone()], &Params::json(json!({"source": source})))?;
    intent.add(play.at(target));
    Ok(intent)
}

/// The `media_content_type` for a URI; `None` for words, even ones with a colon.
fn uri_kind(text: &str) -> Option<&str> {
    let (scheme, rest) = text.trim().split_once(':').filter(|_| !text.trim().contains(' ') || text.contains("://"))?;
    match scheme {
        "spotify" => rest.split(':').next(),
        _ => rest.starts_with("//").then_some("music"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches on a player whose own search finds nothing, and which has one favourite in a folder.
    fn search_on_sonos(words: &str) -> Result<Vec<Hit>> {
        let player = State::sample("media_player.snug", "idle", json!({"supported_features": SEARCH | BROWSE}));
        let mut facts = Facts::default();
        facts.snapshot_mut().watched.everything = true;
        loop {
            let found = search(&facts, &player, words);
            let Some(query) = facts.missed.take().queries.pop_first() else { return found };
            let children = match query.to_string() {
                asked if asked.contains("search_media") => json!([]),
                asked if asked.contains("favorites") => json!([{"title": "Morning Jazz", "can_play": true}]),
                _ => json!([{"title": "Favorites", "media_content_type": "favorites", "can_expand": true}]),
            };
            let answer = json!({"response": {"media_player.snug": {"children": children}}});
            facts.snapshot_mut().add_answer(
                query,
                crate::facts::snapshot::Answer::new(Ok(serde_json::value::to_raw_value(&answer).unwrap())).into(),
            );
        }
    }

    #[test]
    fn what_a_search_misses_is_found_by_browsing() {
        assert_eq!(search_on_sonos("morning jazz").unwrap()[0].title, "Morning Jazz");
        assert_eq!(search_on_sonos("polka").unwrap_err().kind, Kind::NotFound);
    }

    #[test]
    fn uris_are_told_from_words() {
        assert_eq!(uri_kind("spotify:playlist:37i9"), Some("playlist"));
        assert_eq!(uri_kind(" https://radio.example/jazz.mp3"), Some("music"));
        assert_eq!([uri_kind("Episode 4: A New Hope"), uri_kind("jazz"), uri_kind("11:11")], [None; 3]);
    }
}
