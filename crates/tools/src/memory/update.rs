use agent::DeletedText;
use clap::Args;
use kit::Result;

use super::erase::erase_copies;
use super::options::{self, ScopeOptions};
use super::view::ChangedMemory;
use command::{Command, Context, Effect};

/// Change a memory's text or category
#[derive(Args)]
pub(super) struct Update {
    /// Its id, from `list` or `search`
    id: String,
    /// The new text
    #[arg(required_unless_present = "category", allow_hyphen_values = true, value_parser = options::text)]
    text: Option<String>,
    /// The new category
    #[arg(long, value_parser = options::category)]
    category: Option<String>,
    #[command(flatten)]
    filter: ScopeOptions,
}

impl Command for Update {
    const NAME: &str = "update";
    const EFFECT: Effect = Effect::Writes;
    type Output = ChangedMemory;

    fn run(self, context: &mut Context) -> Result<ChangedMemory> {
        let (ScopeOptions { scope, character }, text, category) =
            (self.filter, self.text.as_deref(), self.category.as_deref());
        let (old, new) = character.with(context, |memories| {
            let old = memories.find(self.id.trim(), scope)?;
            Ok((old, memories.update(self.id.trim(), scope, text, category)?))
        })?;
        if !DeletedText::new(&old.content).is_in(&new.content) {
            erase_copies([old.content.as_str()], context)?;
        }
        Ok(ChangedMemory(new))
    }
}
