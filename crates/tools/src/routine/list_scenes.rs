use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::entities::{Listing, list};

/// List Home Assistant's scenes
#[derive(Args)]
pub(super) struct ListScenes {}

impl Command for ListScenes {
    const NAME: &str = "list-scenes";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        list(context, "scene")
    }
}
