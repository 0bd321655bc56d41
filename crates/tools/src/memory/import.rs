use clap::Args;
use kit::Result;
use memory::Imported;
use output::{Report, View};
use serde::Serialize;

use super::options::CharacterOption;
use command::{Command, Context, Effect, InputFile};

/// Store the memories of a JSON Lines file, and index them
#[derive(Args)]
pub(super) struct Import {
    /// Lines such as {"content": "..."}, or what `export` prints; - for standard input
    file: InputFile,
    #[command(flatten)]
    character: CharacterOption,
}

#[derive(Serialize)]
pub(super) struct ImportReport(Imported);

impl Command for Import {
    const NAME: &str = "import";
    const EFFECT: Effect = Effect::Writes;
    type Output = ImportReport;

    fn run(self, context: &mut Context) -> Result<ImportReport> {
        let (text, file) = (context.read_file(&self.file)?, &self.file.0);
        let recipient = self.character.character_id.clone();
        self.character.with(context, |memories| memories.import(&text, file, recipient.as_ref())).map(ImportReport)
    }
}

impl Report for ImportReport {
    fn view(&self) -> View {
        let Imported { imported, repeats } = self.0;
        View::Text(format!(
            "imported {}, skipped {}",
            kit::text::count(imported, "memory"),
            kit::text::count(repeats, "repeat")
        ))
    }
}
