use std::collections::HashMap;

use chrono::{DateTime, Utc};
use clap::Args;
use command::view::{limit, rows};
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use services::n8n::{self, Execution, N8n};

/// List the newest executions, running ones too
#[derive(Args)]
pub(super) struct History {
    /// Only those of this workflow, by name or id
    workflow: Option<String>,
    /// Only those with this status
    #[arg(long, value_parser = n8n::STATUSES)]
    status: Option<String>,
    /// At most this many rows
    #[arg(long, value_name = "N", default_value = "10", value_parser = limit())]
    limit: usize,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Executions {
    executions: Vec<Execution>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for History {
    const NAME: &str = "history";
    const EFFECT: Effect = Effect::Reads;
    type Output = Executions;

    fn run(self, context: &mut Context) -> Result<Executions> {
        let n8n = N8n::new(context.settings()?)?;
        let workflows = n8n.workflows()?;
        let only = self.workflow.map(|text| n8n::find(&text, &workflows)).transpose()?;
        let listed = n8n.executions(only.map(|workflow| &*workflow.id), self.status.as_deref(), self.limit)?;
        let names: HashMap<_, _> = workflows.into_iter().map(|workflow| (workflow.id, workflow.name)).collect();
        let named =
            |execution: Execution| Execution { workflow: names.get(&execution.workflow_id).cloned(), ..execution };
        Ok(Executions { executions: rows(listed, context).into_iter().map(named).collect(), now: context.env.now() })
    }
}

impl Report for Executions {
    fn view(&self) -> View {
        super::view::table(&self.executions, self.now).listing().or_say("no executions match").into()
    }
}
