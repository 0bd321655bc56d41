use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::shared::Hooks;

/// List the hooks, each with its source, state and events
#[derive(Args)]
pub struct List {}

impl Command for List {
    const NAME: &str = "hooks list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        Hooks::all(context)
    }
}
