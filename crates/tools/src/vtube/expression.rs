use std::time::Duration;

use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View, word};
use serde::Serialize;
use services::vtube::{ExpressionChange, ExpressionResult};

use super::shared::{states, studio};

/// The longest fade that VTube Studio takes.
const LONGEST_FADE: Duration = Duration::from_secs(2);

/// Switch an expression on and the others off. Running it again leaves it on
#[derive(Args)]
pub(super) struct Expression {
    /// One of the character's states, such as thinking, or an expression of the model
    #[arg(required = true)]
    name: Vec<String>,
    /// Leave the others as they are
    #[arg(long)]
    keep: bool,
    /// Switch it off instead
    #[arg(long)]
    off: bool,
    /// How long it takes to blend, up to 2s
    #[arg(long, value_name = "TIME", default_value = "0.25", value_parser = fade)]
    fade: Duration,
    /// Take this character's states [default: the active one's]
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Switched(ExpressionResult);

fn fade(text: &str) -> Result<Duration, String> {
    let fade = kit::text::parse_duration(text).ok().filter(|fade| *fade <= LONGEST_FADE);
    fade.ok_or_else(|| "expected from 0 to 2 seconds".to_owned())
}

impl Command for Expression {
    const NAME: &str = "expression";
    const EFFECT: Effect = Effect::Writes;
    type Output = Switched;

    fn run(self, context: &mut Context) -> Result<Switched> {
        let states = states(context, self.character.as_deref())?;
        let change = ExpressionChange { active: !self.off, keeps_others: self.keep, fade: self.fade };
        studio(context)?.show(&self.name.join(" "), &states, change).map(Switched)
    }
}

impl Report for Switched {
    fn view(&self) -> View {
        let ExpressionResult { name, outcome, active } = &self.0;
        Table::new(["Name", "Outcome", "Now on"], [[name, &word(outcome), &active.join(", ")].map(Cell::from)]).into()
    }
}
