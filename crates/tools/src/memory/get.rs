use clap::Args;
use kit::Result;
use memory::Page;
use output::{Report, View};
use serde::Serialize;

use super::options::{self, CharacterOption};
use command::{Command, Context, Effect, ZoneOption};

/// Print a Markdown note
#[derive(Args)]
pub(super) struct Get {
    /// memory, user, soul, today, yesterday, a date, or a FILE or FILE:LINE that a search cited
    note: String,
    /// The first line to print [default: the cited one, or 1]
    #[arg(long, value_name = "LINE")]
    from: Option<usize>,
    /// How many lines to print [default: all]
    #[arg(long, value_name = "N")]
    lines: Option<usize>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Read(Page);

impl Command for Get {
    const NAME: &str = "get";
    const EFFECT: Effect = Effect::Reads;
    type Output = Read;

    fn run(self, context: &mut Context) -> Result<Read> {
        let cited = self.note.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (name, line) = cited.unwrap_or((&self.note, 1));
        let note = options::note(name, self.zone, context)?.ok_or(name);
        let Page { file, content } = CharacterOption::default().with(context, |memories| memories.get(note))?;
        if content.is_empty() {
            context.note(format!("nothing has been written to {file}"));
        }
        let lines = content
            .split_inclusive('\n')
            .skip(self.from.unwrap_or(line).saturating_sub(1))
            .take(self.lines.unwrap_or(usize::MAX));
        Ok(Read(Page { file, content: lines.collect() }))
    }
}

impl Report for Read {
    fn view(&self) -> View {
        View::Text(self.0.content.clone())
    }
}
