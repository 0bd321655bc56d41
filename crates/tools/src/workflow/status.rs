use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use clap::Args;
use command::{Command, Context, Effect};
use kit::{Error, Kind, Result};
use output::{Report, View};
use serde::Serialize;
use services::n8n::{self, Execution, N8n};

/// Show how an execution ended. Exits 1 if it failed
#[derive(Args)]
pub(super) struct Status {
    /// The execution's id, or a workflow's name for its newest [default: the newest of all]
    id: Option<String>,
    /// How long to wait for it to finish
    #[arg(long, value_name = "TIME", default_value = "0", value_parser = kit::text::parse_duration)]
    timeout: Duration,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Record {
    execution: Execution,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Status {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Reads;
    type Output = Record;

    fn run(self, context: &mut Context) -> Result<Record> {
        let (n8n, end) = (N8n::new(context.settings()?)?, Instant::now() + self.timeout);
        let n8n = if self.timeout.is_zero() { n8n } else { n8n.until(end)? };
        let missing = |what: String| Kind::NotFound.error(format!("n8n has no {what}")).hint("workflow-ctl history");
        let id = match self.id {
            Some(id) if id.parse::<u64>().is_ok() => id,
            Some(name) => {
                let workflows = n8n.workflows()?;
                let workflow = n8n::find(&name, &workflows)?;
                let newest = n8n.executions(Some(&workflow.id), None, 1)?.rows.pop();
                newest.ok_or_else(|| missing(format!("executions of {:?}", workflow.name)))?.id
            }
            None => n8n.executions(None, None, 1)?.rows.pop().ok_or_else(|| missing("executions".into()))?.id,
        };
        let execution = n8n.execution(&id, end)?;
        let execution = execution.ok_or_else(|| missing(format!("execution {id}")))?;
        // The outcome matters more than the name, and reading the name needs another scope.
        let workflow = n8n.workflow(&execution.workflow_id).ok().flatten().map(|workflow| workflow.name);
        Ok(Record { execution: Execution { workflow, ..execution }, now: context.env.now() })
    }
}

impl Report for Record {
    fn view(&self) -> View {
        super::view::table([&self.execution], self.now).into()
    }

    fn failure(&self) -> Option<Error> {
        self.execution.failure()
    }
}
