use clap::Args;
use kit::Result;

use super::erase::erase_copies;
use super::options::ScopeOptions;
use super::view::ChangedMemory;
use command::{Command, Context, Effect};

/// Forget a memory, and erase its text from the conversations and the action log
#[derive(Args)]
pub(super) struct Delete {
    /// Its id, from `list` or `search`
    id: String,
    #[command(flatten)]
    filter: ScopeOptions,
}

impl Command for Delete {
    const NAME: &str = "delete";
    const EFFECT: Effect = Effect::Writes;
    type Output = ChangedMemory;

    fn run(self, context: &mut Context) -> Result<ChangedMemory> {
        let item =
            self.filter.character.with(context, |memories| memories.delete(self.id.trim(), self.filter.scope))?;
        erase_copies([item.content.as_str()], context)?;
        Ok(ChangedMemory(item))
    }
}
