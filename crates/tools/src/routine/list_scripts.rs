use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::entities::{Listing, list};

/// List Home Assistant's scripts
#[derive(Args)]
pub(super) struct ListScripts {}

impl Command for ListScripts {
    const NAME: &str = "list-scripts";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        list(context, "script")
    }
}
