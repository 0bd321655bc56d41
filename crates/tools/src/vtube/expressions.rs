use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::vtube::Expression;

use super::shared::{states, studio};

/// List the model's expressions, each with the character's states that map to it
#[derive(Args)]
pub(super) struct Expressions {
    /// Take this character's states [default: the active one's]
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Listed(Vec<Row>);

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    expression: Expression,
    states: Vec<String>,
}

impl Command for Expressions {
    const NAME: &str = "expressions";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        let states = states(context, self.character.as_deref())?;
        let mut studio = studio(context)?;
        let hotkeys = if states.is_empty() { Vec::new() } else { studio.hotkeys()? };
        let row = |expression: Expression| {
            let own = states.iter().filter(|(_, target)| expression.is(target, &hotkeys));
            Row { states: own.map(|(state, _)| state.clone()).collect(), expression }
        };
        Ok(Listed(studio.expressions()?.into_iter().map(row).collect()))
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|Row { expression, states }| {
            let status = if expression.active { Cell::from("on").tone(Tone::Good) } else { Cell::from("off") };
            [Cell::from(&expression.name), status, states.join(", ").into()]
        });
        Table::new(["Name", "Status", "States"], rows).listing().or_say("the model has no expressions").into()
    }
}
