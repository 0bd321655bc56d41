use clap::Args;
use command::{Command, Context, Effect};
use hass::media::{self, Requirement};
use kit::Result;
use kit::text::some_of;
use output::{Report, Table, View};
use serde::Serialize;

use super::player::Player;
use super::view::{HEADER, Row};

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
        let (playing, others) = context.with_facts(|facts| {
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
