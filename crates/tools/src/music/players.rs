use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;

use super::view::{HEADER, Row};

/// List the players
#[derive(Args)]
pub(super) struct Players {}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

impl Command for Players {
    const NAME: &str = "players";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        context.with_facts(|facts| Ok(Listing(facts.states(&["media_player"]).into_iter().map(Row::of).collect())))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        Table::new(HEADER, self.0.iter().map(Row::cells)).listing().or_say("the house has no players").into()
    }
}
