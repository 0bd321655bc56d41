use std::path::PathBuf;

use clap::Args;
use command::{Command, Context, Effect};
use kit::text::some_of;
use kit::{Kind, Result};
use output::{Report, View};
use serde::Serialize;
use skills::Severity;
use skills::package::{self, Packed};

use super::shared::locate;

/// Make an archive of a skill to publish, without its hidden files and keys
#[derive(Args)]
pub(super) struct Pack {
    /// A skill's name or folder
    skill: PathBuf,
    /// The new file [default: NAME.tgz]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
pub(super) struct Archive(Packed);

impl Command for Pack {
    const NAME: &str = "pack";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Archive;

    fn run(self, context: &mut Context) -> Result<Archive> {
        let folder = locate(&self.skill, context)?;
        for finding in skills::validate(&folder) {
            match finding.severity {
                Severity::Error => return Err(Kind::Failed.error(finding.message)),
                Severity::Warning => context.note(format!("strict runtimes will refuse it: {}", finding.message)),
            }
        }
        let usual = || format!("{}.tgz", folder.file_name().unwrap_or_default().display()).into();
        let packed = package::pack(&folder, &self.output.unwrap_or_else(usual))?;
        if !packed.left_out.is_empty() {
            context.note(format!("left out {}", some_of(packed.left_out.iter().map(|it| it.to_string_lossy()), 8)));
        }
        Ok(Archive(packed))
    }
}

impl Report for Archive {
    fn view(&self) -> View {
        View::Text(self.0.file.display().to_string())
    }
}
