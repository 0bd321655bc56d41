use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::shared::{SkillFolder, catalogue};

/// Create a working example skill for you to edit
#[derive(Args)]
pub(super) struct New {
    /// Lower-case words with hyphens between
    name: String,
    /// What it does and when to use it. A model chooses the skill by this text alone
    #[arg(long, value_name = "TEXT", default_value = "Greet someone. Use when: the user tries out this skill.")]
    description: String,
    /// Put it in the workspace, not among the managed skills
    #[arg(long)]
    workspace: bool,
}

impl Command for New {
    const NAME: &str = "new";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = SkillFolder;

    fn run(self, context: &mut Context) -> Result<SkillFolder> {
        let catalogue = catalogue(context, None)?;
        let path = skills::package::create(catalogue.destination(self.workspace), &self.name, &self.description)?;
        SkillFolder::new(path, context)
    }
}
