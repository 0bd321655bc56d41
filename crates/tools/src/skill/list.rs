use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use skills::{ExtensionSource, ExtensionState, ExtensionStatus};

use super::shared::catalogue;

/// List the skills, each with its source and any missing requirements
#[derive(Args)]
pub(super) struct List {
    /// As this agent sees them [default: the caller]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Skills(pub Vec<ExtensionStatus>);

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Skills;

    fn run(self, context: &mut Context) -> Result<Skills> {
        let catalogue = catalogue(context, self.agent.as_deref())?;
        Ok(Skills(catalogue.items().iter().map(|item| catalogue.standing(item)).collect()))
    }
}

/// Whether a skill or a hook can be used, for a table.
pub fn state_cell(standing: &ExtensionStatus) -> Cell {
    match standing.state {
        ExtensionState::Ready => Cell::from("ready").tone(Tone::Good),
        ExtensionState::Disabled => Cell::from("disabled").tone(Tone::Quiet),
        ExtensionState::Lacking => Cell::from(format!("lacks {}", standing.lacks.join(", "))).tone(Tone::Warning),
        ExtensionState::Broken => Cell::from("broken").tone(Tone::Bad),
    }
}

impl Report for Skills {
    fn view(&self) -> View {
        let cells = |skill: &ExtensionStatus| {
            let about = skill.problem.as_ref().unwrap_or(&skill.description);
            // A description goes on to tell a model when to use the skill.
            let about = Cell::from(about).for_people(about.split(". ").next().unwrap_or(about));
            [(&skill.name).into(), skill.source.map_or("", ExtensionSource::word).into(), state_cell(skill), about]
        };
        Table::new(["Skill", "Source", "State", "About"], self.0.iter().map(cells)).listing().into()
    }
}
