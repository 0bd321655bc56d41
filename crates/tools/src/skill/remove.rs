use clap::Args;
use kit::text::{command_line, some_of};
use kit::{Kind, Result};
use skills::{Source, package};

use super::Placed;
use command::{Command, Context, Effect};

/// Delete a skill's folder
#[derive(Args)]
pub(super) struct Remove {
    /// The skill
    name: String,
    /// Also if it holds files that cannot be installed again. Only after a person has agreed to it
    #[arg(long)]
    force: bool,
}

impl Command for Remove {
    const NAME: &str = "remove";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Placed;

    fn run(self, context: &mut Context) -> Result<Placed> {
        let catalogue = super::catalogue(context, None)?;
        let item = catalogue.find(&self.name)?;
        let (name, folder) = (&item.name, super::folder_of(item)?);
        // A folder of skills that cannot be listed is shown as a broken one.
        let is_a_shelf = [true, false].map(|it| catalogue.destination(it)).contains(&folder);
        if item.source == Source::Extra || is_a_shelf {
            let message = format!("{} is not skill-ctl's to delete", folder.display());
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
        Ok(Placed { name: name.clone(), path: folder.into() })
    }
}
