//! Media players, and the small library that they search and browse.

use serde_json::{Value, json};

use super::command::DeviceCommand;
use crate::house::Track;
use crate::json::{Fields, Map};
use crate::model::{Entity, Patch};

pub fn control(player: &Entity, &DeviceCommand { service, data }: &DeviceCommand, tracks: &[Track]) -> Patch {
    let volume_by = |step: f64| {
        let level = player.memory.number("volume_level").unwrap_or(0.0) + step;
        Patch::attribute("volume_level", level.clamp(0.0, 1.0))
    };
    match service {
        "turn_on" | "media_play" => Patch::state("playing"),
        "media_pause" => Patch::state("paused"),
        "media_stop" if player.platform() != "demo" => Patch::state("idle"),
        "media_stop" | "turn_off" | "clear_playlist" => Patch::state("off"),
        "volume_up" => volume_by(0.1),
        "volume_down" => volume_by(-0.1),
        "media_next_track" => skip(player, tracks, 1),
        "media_previous_track" => skip(player, tracks, -1),
        "media_seek" => Patch::attribute("media_position", data.number("seek_position")),
        "play_media" => play_media(data, tracks),
        "join" => Patch::attribute("group_members", [vec![player.id()], data.texts("group_members")].concat()),
        "unjoin" => Patch::attribute("group_members", json!([])),
        // Volume, mute, shuffle, repeat, source and sound mode have fields named like their attributes.
        _ => Patch::attributes(data.clone()),
    }
}

fn play_media(data: &Map, tracks: &[Track]) -> Patch {
    let track = tracks.iter().find(|track| Some(&*track.id) == data.text("media_content_id"));
    track.map(play).unwrap_or_else(|| {
        Patch::state("playing")
            .with_all(data.pick(&["media_content_id", "media_content_type"]))
            .with("media_title", Value::Null)
            .with("media_artist", Value::Null)
    })
}

fn skip(player: &Entity, tracks: &[Track], by: isize) -> Patch {
    let playing = player.memory.text("media_content_id");
    let position = tracks.iter().position(|track| Some(&*track.id) == playing).unwrap_or(0);
    let next = (position as isize + by).checked_rem_euclid(tracks.len() as isize);
    next.map(|next| play(&tracks[next as usize])).unwrap_or_default()
}

fn play(track: &Track) -> Patch {
    Patch::state("playing")
        .with("media_content_id", &*track.id)
        .with("media_content_type", "music")
        .with("media_title", &*track.title)
        .with("media_artist", &*track.artist)
        .with("media_album_name", Value::Null)
}

pub fn search(tracks: &[Track], query: &str) -> Value {
    let query = query.to_lowercase();
    let is_hit = |track: &&Track| format!("{} {}", track.title, track.artist).to_lowercase().contains(&query);
    json!({"version": 1, "result": tracks.iter().filter(is_hit).map(item).collect::<Vec<_>>()})
}

pub fn browse(tracks: &[Track]) -> Value {
    json!({
        "title": "Library",
        "media_class": "directory",
        "media_content_type": "library",
        "media_content_id": "library",
        "can_play": false,
        "can_expand": true,
        "children": tracks.iter().map(item).collect::<Vec<_>>(),
    })
}

fn item(track: &Track) -> Value {
    json!({
        "title": track.title,
        "media_class": "track",
        "media_content_type": "music",
        "media_content_id": track.id,
        "can_play": true,
        "can_expand": false,
    })
}
