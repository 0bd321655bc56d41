use clap::Args;
use kit::Result;
use memory::Briefing;
use output::{Report, View};
use serde::Serialize;

use super::options::{self, CharacterOption};
use command::{Command, Context, Effect, ZoneOption};

/// Print the block of memory to give an agent for one turn
#[derive(Args)]
pub(super) struct Prompt {
    /// What the user said
    #[arg(required = true)]
    text: Vec<String>,
    /// The most characters to print; a token is about four
    #[arg(long, value_name = "N", default_value_t = 4000)]
    budget: usize,
    /// For a model outside the home: only what is not sensitive in SOUL.md and the general memories
    #[arg(long)]
    cloud: bool,
    #[command(flatten)]
    character: CharacterOption,
}

#[derive(Serialize)]
pub(super) struct Block(Briefing);

impl Command for Prompt {
    const NAME: &str = "context";
    const EFFECT: Effect = Effect::Reads;
    type Output = Block;

    fn run(self, context: &mut Context) -> Result<Block> {
        let reader = if self.cloud { context.caller().for_cloud() } else { context.caller().clone() };
        let zone = ZoneOption::default().for_showing(context);
        let briefing = context.as_caller(reader, |context| {
            self.character.with(context, |memories| {
                options::note_withheld(memories, None)?;
                memories.brief(&self.text.join(" "), self.budget, &zone)
            })
        })?;
        if briefing.left_out > 0 {
            context.note(format!("{} did not fit into --budget", kit::text::count(briefing.left_out, "line")));
        }
        Ok(Block(briefing))
    }
}

impl Report for Block {
    fn view(&self) -> View {
        View::Text(self.0.context.clone())
    }
}
