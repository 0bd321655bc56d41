//! Running jobs without the daemon.

use std::sync::Arc;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use clap::Args;
use hass::write::Mode;
use kit::{Error, Kind, Result};
use output::{Report, View};
use schedule::engine::{Engine, EngineEvent, Runner};
use schedule::history::{History, Record, Status};
use serde::Serialize;

use super::history::Runs;
use command::{Command, Context, Effect, ZoneOption};
use server::daemon::{JobRunner, run_job};

/// Cron calls once a minute, so a reminder that is this late was missed.
const LATE_AFTER: TimeDelta = TimeDelta::seconds(90);

/// Run a job now, besides its schedule. A critical one needs --force again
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
        let (_, job) = super::find(&super::file(context).read()?, &self.job)?;
        if job.fade.is_some() {
            return Err(Kind::Usage.error("a fade is running already"));
        }
        let (command, caller) =
            (context.tools.parse_nested(&job.command)?, context.caller().in_job(&job.id, &job.caller));
        let grant = context.as_caller(caller, |context| super::add::confirm([&command], context))?;
        if context.options.mode != Mode::Send {
            let command = super::shown_to(context, &job.command);
            context.note(format!("this is a dry run: `{command}` is permitted, and was not run"));
            return Ok(Runs::of([], job.tz));
        }
        let (due, outcome) = (Utc::now(), run_job(&job, &grant, context).map_err(|failed| failed.error));
        let (status, detail) =
            outcome.clone().map_or_else(|error| (Status::Failed, error.message), |output| (Status::Done, output));
        let name = job.name.clone().unwrap_or_else(|| JobRunner::new(&context.env, context.tools).describe(&job));
        let records = [Record { job: job.id, name, due, status, detail }];
        context.note_all(History::in_folder(&context.env.data_dir()).append(&records).err().map(|error| error.message));
        outcome.map(|_| Runs::of(records, job.tz))
    }
}

/// Deliver the reminders and run the jobs that are due, for cron in place of the daemon
#[derive(Args)]
pub(super) struct Tick {}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Ticked {
    runs: Runs,
    #[serde(skip)]
    trouble: Option<Error>,
}

impl Command for Tick {
    const NAME: &str = "tick";
    const EFFECT: Effect = Effect::Serves;
    type Output = Ticked;

    fn run(self, context: &mut Context) -> Result<Ticked> {
        let mut engine =
            Engine::new(&context.env.data_dir(), Arc::new(JobRunner::new(&context.env, context.tools)), LATE_AFTER);
        let mut news =
            Vec::from_iter(crate::routine::record_interruptions(&context.env).err().map(EngineEvent::Trouble));
        news.extend(engine.turn(Utc::now()));
        while engine.has_backlog() {
            engine.wait(Duration::from_millis(200));
            news.extend(engine.turn(Utc::now()));
        }
        while engine.is_busy() {
            engine.wait(Duration::from_secs(1));
            news.extend(engine.record(Utc::now()));
        }
        let (mut records, mut trouble) = (Vec::new(), None);
        for one in news {
            match one {
                EngineEvent::Ended(record) => records.push(record),
                EngineEvent::Trouble(error) => trouble = Some(error),
            }
        }
        let failed = records.iter().find(|record| record.status == Status::Failed);
        let trouble =
            trouble.or(failed.map(|record| Kind::Failed.error(format!("{}: {}", record.name, record.detail))));
        let zone = if records.is_empty() { chrono_tz::UTC } else { ZoneOption::default().for_showing(context) };
        Ok(Ticked { runs: Runs::of(records, zone), trouble })
    }
}

impl Report for Ticked {
    fn view(&self) -> View {
        self.runs.view()
    }

    fn failure(&self) -> Option<Error> {
        self.trouble.clone()
    }
}
