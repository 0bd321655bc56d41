use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect};
use hass::request::Params;
use kit::Result;

use super::player::Player;

/// Take a player out of its group
#[derive(Args)]
pub(super) struct Ungroup {
    /// A player's id or name, or an area
    #[arg(conflicts_with = "player")]
    room: Option<String>,
    #[command(flatten)]
    member: Player,
}

impl Command for Ungroup {
    const NAME: &str = "ungroup";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        Player { player: self.room.or(self.member.player) }.call(context, "unjoin", &Params::default())
    }
}
