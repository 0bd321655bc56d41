use clap::Args;
use kit::Result;

use super::erase::erase_copies;
use super::options::Which;
use super::view::One;
use command::{Command, Context, Effect};

/// Forget a memory, and erase its text from the conversations and the action log
#[derive(Args)]
pub(super) struct Delete {
    /// Its id, from `list` or `search`
    id: String,
    #[command(flatten)]
    which: Which,
}

impl Command for Delete {
    const NAME: &str = "delete";
    const EFFECT: Effect = Effect::Writes;
    type Output = One;

    fn run(self, context: &mut Context) -> Result<One> {
        let item = self.which.whose.with(context, |library| library.delete(self.id.trim(), self.which.scope))?;
        erase_copies([item.content.as_str()], context)?;
        Ok(One(item))
    }
}
