//! A player as a row of a table.

use command::view::state_cell;
use hass::State;
use hass::media;
use output::Cell;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Row {
    pub entity_id: String,
    name: String,
    state: String,
    title: Option<String>,
    artist: Option<String>,
    album: Option<String>,
    /// From 0 to 100.
    volume: Option<u8>,
    muted: bool,
    can_search: bool,
    group: Vec<String>,
}

impl Row {
    pub fn of(player: &State) -> Self {
        let media = |name| player.text(name).filter(|_| media::is_active(player)).map(str::to_owned);
        Self {
            entity_id: player.entity_id.clone(),
            name: player.name().to_owned(),
            state: player.state.clone(),
            title: media("media_title"),
            artist: media("media_artist"),
            album: media("media_album_name"),
            volume: player.number("volume_level").map(|level| (level * 100.0).round() as u8),
            muted: player.attributes.get("is_volume_muted").is_some_and(|muted| muted == true),
            can_search: media::can_search(player),
            group: player.list("group_members").filter(|member| *member != player.entity_id).map(Into::into).collect(),
        }
    }

    pub fn cells(&self) -> [Cell; 4] {
        let volume = self.volume.map(|volume| volume.to_string()).unwrap_or_default();
        let track: Vec<_> = [&self.title, &self.artist].into_iter().flatten().map(String::as_str).collect();
        let volume = Cell::from(&volume).for_people(if self.muted { "muted" } else { &volume });
        [Cell::from(&self.entity_id), state_cell(&self.state), volume, track.join(" - ").into()]
    }
}

pub(super) const HEADER: [&str; 4] = ["Player", "State", "Volume", "Playing"];
