use clap::Args;
use command::{Command, Context, Effect};
use kit::text::{command_line, some_of};
use kit::{Kind, Result};
use skills::{ExtensionSource, package};

use super::shared::{SkillFolder, catalogue, folder_of};

/// Delete a skill's folder
#[derive(Args)]
pub(super) struct Remove {
    /// The skill
    name: String,
    /// Delete it even if it has files that cannot be installed again. Use it only after a person has agreed
    #[arg(long)]
    force: bool,
}

impl Command for Remove {
    const NAME: &str = "remove";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = SkillFolder;

    fn run(self, context: &mut Context) -> Result<SkillFolder> {
        let catalogue = catalogue(context, None)?;
        let item = catalogue.find(&self.name)?;
        let (name, folder) = (&item.name, folder_of(item)?);
        // A folder of skills that cannot be listed is shown as a broken one.
        let is_skills_folder = [true, false].map(|it| catalogue.destination(it)).contains(&folder);
        if item.source == ExtensionSource::Extra || is_skills_folder {
            let message =
                format!("{} is not in a folder that skill-ctl manages, so it was not deleted", folder.display());
            return Err(Kind::Usage.error(message).hint(command_line(["skill-ctl", "disable", name])));
        }
        let own = if self.force { Default::default() } else { package::local_changes(folder)? };
        if !own.is_empty() {
            let files = some_of(own.iter().map(|path| path.display().to_string()), 6);
            let forced = command_line(["skill-ctl", "remove", name, "--force"]);
            return Err(Kind::NeedsConfirmation
                .error(format!("needs confirmation: {name} holds local work, which would be lost: {files}"))
                .hint(format!("ask the user; if they agree, run `{forced}`")));
        }
        package::remove(folder)?;
        Ok(SkillFolder { name: name.clone(), path: folder.into() })
    }
}
