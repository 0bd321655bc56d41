use clap::Args;
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::n8n::{N8n, TriggerMethod};

use command::{Command, Context, Effect};
use output::word;

/// List the workflows, and how each can be triggered
#[derive(Args)]
pub(super) struct List {
    /// Also the archived ones
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
pub(super) struct Workflows(Vec<Row>);

#[derive(Serialize)]
struct Row {
    id: String,
    name: String,
    active: bool,
    archived: bool,
    trigger: Option<TriggerMethod>,
}

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Workflows;

    fn run(self, context: &mut Context) -> Result<Workflows> {
        let n8n = N8n::new(context.settings()?)?;
        let shown = n8n.workflows()?.into_iter().filter(|workflow| self.all || !workflow.is_archived);
        let rows = shown.map(|workflow| Row {
            trigger: n8n.way(&workflow).ok(),
            id: workflow.id,
            name: workflow.name,
            active: workflow.active,
            archived: workflow.is_archived,
        });
        Ok(Workflows(rows.collect()))
    }
}

impl Report for Workflows {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|row| {
            let state = match (row.archived, row.active) {
                (true, _) => Cell::from("archived").tone(Tone::Quiet),
                (false, true) => Cell::from("published").tone(Tone::Good),
                (false, false) => Cell::from("unpublished").tone(Tone::Quiet),
            };
            let trigger = row.trigger.map_or(Cell::from("none").tone(Tone::Quiet), |way| word(way).into());
            [(&row.id).into(), (&row.name).into(), state, trigger]
        });
        Table::new(["Id", "Workflow", "State", "Trigger"], rows).listing().or_say("n8n has no workflows").into()
    }
}
