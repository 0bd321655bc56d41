use clap::Args;
use kit::Result;

use super::Placed;
use command::{Command, Context, Effect};

/// Make a skill that runs as it is, for you to fill in
#[derive(Args)]
pub(super) struct New {
    /// Lower-case words with hyphens between
    name: String,
    /// What it does and when to use it, which is all that a model sees at first
    #[arg(long, value_name = "TEXT", default_value = "Greet someone. Use when: the user tries out this skill.")]
    description: String,
    /// Put it in the workspace, not among the managed skills
    #[arg(long)]
    workspace: bool,
}

impl Command for New {
    const NAME: &str = "new";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Placed;

    fn run(self, context: &mut Context) -> Result<Placed> {
        let catalogue = super::catalogue(context, None)?;
        let path = skills::package::create(catalogue.destination(self.workspace), &self.name, &self.description)?;
        Placed::new(path, context)
    }
}
