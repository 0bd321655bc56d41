use clap::Args;
use command::{Command, Context, Effect, Trait};
use editing::runner::Runner;
use kit::Result;

use crate::edits::{self, Edited};

/// Delete an automation or script
#[derive(Args)]
pub(super) struct Delete {
    /// Its entity id, id or whole name
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Delete {
    const NAME: &str = "delete";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        edits::require_consent(context, "deleting an automation or script")?;
        edits::take_back_interrupted(context)?;
        let name = self.name.join(" ");
        let changes = context.with_facts(|facts| editing::save::delete(facts, &Runner::find(facts, &name, true)?))?;
        edits::make(context, &changes, None)
    }
}
