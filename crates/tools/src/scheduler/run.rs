use clap::Args;
use command::{Command, Context, Effect};
use hass::write::Mode;
use kit::{Kind, Result};
use schedule::engine::Executor;
use schedule::history::{JobHistory, RunRecord, RunStatus};
use server::daemon::{JobRunner, run_job};

use super::history::Runs;
use super::jobs::{JobAccess, file, find, shown_to};

/// Run a job now, without changing its schedule. A critical job needs --force again
#[derive(Args)]
pub(super) struct Run {
    /// Its id or name
    job: String,
}

impl Command for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Acts;
    type Output = Runs;

    fn run(self, context: &mut Context) -> Result<Runs> {
        let (_, job) = find(&file(context).read()?, &self.job, &JobAccess::of(context)?)?;
        if job.fade.is_some() {
            return Err(Kind::Usage.error("a fade is running already"));
        }
        let (command, caller) =
            (context.tools.parse_nested(&job.command)?, context.caller().in_job(&job.id, &job.caller));
        let grant = context.as_caller(caller, |context| super::add::confirm([&command], context))?;
        if context.options.mode != Mode::Send {
            let command = shown_to(context, &job.command);
            context.note(format!("this is a dry run: `{command}` is permitted, and was not run"));
            return Ok(Runs::of([], job.tz));
        }
        let (due, outcome) = (context.env.now(), run_job(&job, &grant, context).map_err(|failed| failed.error));
        let (status, detail) =
            outcome.clone().map_or_else(|error| (RunStatus::Failed, error.message), |output| (RunStatus::Done, output));
        let name = job.name.clone().unwrap_or_else(|| JobRunner::new(&context.env, context.tools).describe(&job));
        let records = [RunRecord { job: job.id, name, due, status, detail }];
        context
            .note_all(JobHistory::in_folder(&context.env.data_dir()).append(&records).err().map(|error| error.message));
        outcome.map(|_| Runs::of(records, job.tz))
    }
}
