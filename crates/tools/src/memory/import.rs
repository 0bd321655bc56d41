use std::path::PathBuf;

use clap::Args;
use kit::Result;
use memory::Imported;
use output::{Report, View};
use serde::Serialize;

use super::options::Whose;
use command::{Command, Context, Effect};

/// Store the memories of a JSON Lines file, and index them
#[derive(Args)]
pub(super) struct Import {
    /// Lines such as {"content": "..."}, or what `export` prints; - for standard input
    file: PathBuf,
    #[command(flatten)]
    whose: Whose,
}

#[derive(Serialize)]
pub(super) struct Tally(Imported);

impl Command for Import {
    const NAME: &str = "import";
    const EFFECT: Effect = Effect::Writes;
    type Output = Tally;

    fn run(self, context: &mut Context) -> Result<Tally> {
        let file = if self.file.as_os_str() == "-" { "/dev/stdin".into() } else { self.file };
        let recipient = self.whose.character_id.clone();
        self.whose.with(context, |library| library.import(&file, recipient.as_ref())).map(Tally)
    }
}

impl Report for Tally {
    fn view(&self) -> View {
        let Imported { imported, repeats } = self.0;
        View::Text(format!(
            "imported {}, skipped {}",
            kit::text::count(imported, "memory"),
            kit::text::count(repeats, "repeat")
        ))
    }
}
