use clap::Args;
use kit::Result;
use memory::Line;
use output::{Report, View};
use serde::Serialize;

use super::options::ScopeOptions;
use command::{Command, Context, Effect};

/// Print the general memories and one character's own as JSON Lines, for `import`; not the notes
#[derive(Args)]
pub(super) struct Export {
    #[command(flatten)]
    filter: ScopeOptions,
}

#[derive(Serialize)]
pub(super) struct Lines(Vec<Line>);

impl Command for Export {
    const NAME: &str = "export";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[command::Trait] = &[command::Trait::NeedsAllow];
    type Output = Lines;

    fn run(self, context: &mut Context) -> Result<Lines> {
        self.filter.character.with(context, |memories| memories.export(self.filter.scope)).map(Lines)
    }
}

impl Report for Lines {
    fn view(&self) -> View {
        View::Text(self.0.iter().flat_map(|line| output::json(line, false)).map(|line| line + "\n").collect())
    }
}
