use clap::Args;
use hass::State;
use hass::media::{self, Requirement};
use kit::Result;
use kit::text::some_of;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use super::Player;
use command::view::state_cell;
use command::{Command, Context, Effect};

/// List the players
#[derive(Args)]
pub(super) struct Players {}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
pub(super) struct Row {
    entity_id: String,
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
    fn of(player: &State) -> Self {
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

    fn cells(&self) -> [Cell; 4] {
        let volume = self.volume.map(|volume| volume.to_string()).unwrap_or_default();
        let track: Vec<_> = [&self.title, &self.artist].into_iter().flatten().map(String::as_str).collect();
        let volume = Cell::from(&volume).for_people(if self.muted { "muted" } else { &volume });
        [Cell::from(&self.entity_id), state_cell(&self.state), volume, track.join(" - ").into()]
    }
}

const HEADER: [&str; 4] = ["Player", "State", "Volume", "Playing"];

impl Command for Players {
    const NAME: &str = "players";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        context.survey(|facts| Ok(Listing(facts.states(&["media_player"]).into_iter().map(Row::of).collect())))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        Table::new(HEADER, self.0.iter().map(Row::cells)).listing().or_say("the house has no players").into()
    }
}

/// Show what is playing
#[derive(Args)]
pub(super) struct NowPlaying {
    #[command(flatten)]
    player: Player,
}

/// The player, or `null` if none is active.
#[derive(Serialize)]
pub(super) struct Playing(Option<Row>);

impl Command for NowPlaying {
    const NAME: &str = "now-playing";
    const EFFECT: Effect = Effect::Reads;
    type Output = Playing;

    fn run(self, context: &mut Context) -> Result<Playing> {
        let name = self.player.player.as_deref();
        let (playing, others) = context.survey(|facts| {
            let mut players = facts.states(&["media_player"]);
            if name.is_some() {
                let found = media::players(facts, name, &Requirement { ability: "play", is_able: &|_| true })?;
                players = found.iter().filter_map(|target| facts.state(&target.id)).collect();
            } else {
                players.retain(|player| media::is_active(player));
            }
            players.sort_by_key(|player| (media::is_playing(player), player.last_updated));
            let latest = players.pop().map(Row::of);
            players.retain(|player| media::is_playing(player));
            Ok((latest, some_of(players.iter().map(|player| &player.entity_id), 6)))
        })?;
        if !others.is_empty() {
            context.note(format!("also playing: {others}"));
        }
        Ok(Playing(playing))
    }
}

impl Report for Playing {
    fn view(&self) -> View {
        Table::new(HEADER, self.0.iter().map(Row::cells)).or_say("nothing is playing").into()
    }
}
