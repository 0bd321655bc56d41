use std::path::PathBuf;

use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use skills::package::{self, InstallSource};

use super::shared::{SkillFolder, catalogue};

/// Install a skill, without running any of its code
#[derive(Args)]
pub(super) struct Install {
    /// A folder, a .tgz, .tar or .zip file, or a git URL with an optional #BRANCH
    source: PathBuf,
    /// Which one, if the source holds several
    #[arg(long, value_name = "FOLDER")]
    skill: Option<String>,
    /// Install it under another name
    #[arg(long)]
    name: Option<String>,
    /// Put it in the workspace, not among the managed skills
    #[arg(long)]
    workspace: bool,
}

impl Command for Install {
    const NAME: &str = "install";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = SkillFolder;

    fn run(self, context: &mut Context) -> Result<SkillFolder> {
        let (catalogue, origin) = (catalogue(context, None)?, InstallSource::new(&self.source, self.skill)?);
        let path = package::install(&context.env, origin, catalogue.destination(self.workspace), self.name)?;
        SkillFolder::new(path, context)
    }
}
