use clap::Args;
use kit::Result;
use memory::Hit;
use output::{Report, View};
use serde::Serialize;

use super::options::{ScopeOptions, note_withheld};
use super::view;
use command::{Command, Context, Effect};

/// Find memories and notes by keyword and meaning, best first
#[derive(Args)]
pub(super) struct Search {
    /// A question, or a few words
    #[arg(required = true)]
    text: Vec<String>,
    /// The most results to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    limit: usize,
    #[command(flatten)]
    filter: ScopeOptions,
}

#[derive(Serialize)]
pub(super) struct Found(Vec<Hit>);

impl Command for Search {
    const NAME: &str = "search";
    const EFFECT: Effect = Effect::Reads;
    type Output = Found;

    fn run(self, context: &mut Context) -> Result<Found> {
        let ScopeOptions { scope, character } = self.filter;
        let hits = character.with(context, |memories| {
            note_withheld(memories, scope)?;
            memories.search(&self.text.join(" "), scope, self.limit)
        })?;
        Ok(Found(hits))
    }
}

impl Report for Found {
    fn view(&self) -> View {
        view::table(self.0.iter().map(|hit| &hit.item)).listing().or_say("nothing remembered fits that").into()
    }
}
