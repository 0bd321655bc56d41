use agent::DeletedText;
use clap::Args;
use kit::Result;

use super::erase::erase_copies;
use super::options::{self, Which};
use super::view::One;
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
    which: Which,
}

impl Command for Update {
    const NAME: &str = "update";
    const EFFECT: Effect = Effect::Writes;
    type Output = One;

    fn run(self, context: &mut Context) -> Result<One> {
        let (Which { scope, whose }, text, category) = (self.which, self.text.as_deref(), self.category.as_deref());
        let (old, new) = whose.with(context, |library| {
            let old = library.find(self.id.trim(), scope)?;
            Ok((old, library.update(self.id.trim(), scope, text, category)?))
        })?;
        if !DeletedText::new(&old.content).is_in(&new.content) {
            erase_copies([old.content.as_str()], context)?;
        }
        Ok(One(new))
    }
}
