use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use clap::Args;
use command::{Command, Context, Effect};
use kit::text::parse_duration;
use kit::{Error, Kind, Result};
use output::{Report, View};
use serde::Serialize;
use services::n8n::{self, N8n, TriggerRequest, WorkflowRun};

use super::view::run_table;

/// Run a workflow and report how it ended. Exits 1 if it failed
#[derive(Args)]
#[command(after_help = "Examples:
  workflow-ctl trigger \"nightly backup\"
  workflow-ctl trigger abc123 --data '{\"key\":\"val\"}' --timeout 1m")]
pub(super) struct Trigger {
    /// The workflow's name or id
    #[arg(required = true)]
    workflow: Vec<String>,
    /// JSON for its webhook: the body, or the query if it takes GET
    #[arg(long, value_name = "JSON")]
    data: Option<String>,
    /// The Webhook node to call, if it has several
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// The HTTP method, if the webhook takes several [default: POST]
    #[arg(long)]
    method: Option<String>,
    /// How long to wait for it to finish
    #[arg(long, value_name = "TIME", default_value = "6s", value_parser = parse_duration)]
    timeout: Duration,
    /// Return as soon as the execution's id is known
    #[arg(long, conflicts_with = "timeout")]
    no_wait: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Started {
    run: WorkflowRun,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Trigger {
    fn data(&self) -> Result<Option<serde_json::Value>> {
        self.data.as_deref().map(serde_json::from_str).transpose().map_err(|error| {
            Kind::Usage.error(format!("--data is not JSON: {error}")).hint("quote it as in --data '{\"key\":\"val\"}'")
        })
    }
}

impl Command for Trigger {
    const NAME: &str = "trigger";
    const EFFECT: Effect = Effect::Writes;
    type Output = Started;

    fn run(self, context: &mut Context) -> Result<Started> {
        let data = self.data()?;
        let end = Instant::now() + if self.no_wait { Duration::ZERO } else { self.timeout };
        let order = TriggerRequest { data, node: self.node, method: self.method, end };
        let n8n = N8n::new(context.settings()?)?;
        let n8n = if self.no_wait { n8n } else { n8n.until(end)? };
        let run = n8n.trigger(n8n::find(&self.workflow.join(" "), &n8n.workflows()?)?, &order)?;
        match &run.execution {
            Some(execution) if execution.is_under_way() => {
                context.note(format!("it has not ended yet; check it with `workflow-ctl status {}`", execution.id));
            }
            Some(_) => {}
            None => context.note("n8n kept no record of this run; the workflow's settings say which runs are saved"),
        }
        Ok(Started { run, now: context.env.now() })
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        self.data()?;
        n8n::find(&self.workflow.join(" "), &N8n::new(context.settings()?)?.workflows()?).map(drop)
    }
}

impl Report for Started {
    fn view(&self) -> View {
        let WorkflowRun { workflow, status, execution, response, .. } = &self.run;
        let response = response.iter().map(|response| match response.as_str() {
            Some(text) => View::Text(text.into()),
            None => View::Text(output::json(response, false).unwrap_or_default()),
        });
        View::Stack(
            [run_table(workflow, status, execution.as_ref(), self.now).into()].into_iter().chain(response).collect(),
        )
    }

    fn failure(&self) -> Option<Error> {
        self.run.failure()
    }
}
