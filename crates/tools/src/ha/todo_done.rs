use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect, Trait};
use hass::todo;
use kit::Result;

use super::todo_item::ItemArguments;

/// Mark an item as done
#[derive(Args)]
pub(super) struct Done {
    #[command(flatten)]
    entry: ItemArguments,
}

impl Command for Done {
    const NAME: &str = "todo done";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::TargetMayChange];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        context
            .act(|facts| self.entry.read(facts).and_then(|(lists, item)| todo::done(facts, lists, &item)))
            .map(Results)
    }
}
