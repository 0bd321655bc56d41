use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use clap::Args;
use command::{Command, Context, Effect, ZoneOption};
use kit::{Error, Kind, Result};
use output::{Report, View};
use schedule::engine::{Engine, EngineEvent};
use schedule::history::RunStatus;
use serde::Serialize;
use server::daemon::JobRunner;

use super::history::Runs;

/// Cron calls once a minute, so a reminder that is this late was missed.
const LATE_AFTER: TimeDelta = TimeDelta::seconds(90);

/// Deliver the reminders and run the jobs that are due. Call it from cron if you do not run the daemon
#[derive(Args)]
pub(super) struct Tick {}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct TickReport {
    runs: Runs,
    #[serde(skip)]
    trouble: Option<Error>,
}

impl Command for Tick {
    const NAME: &str = "tick";
    const EFFECT: Effect = Effect::Serves;
    type Output = TickReport;

    fn run(self, context: &mut Context) -> Result<TickReport> {
        let mut engine =
            Engine::new(&context.env.data_dir(), Arc::new(JobRunner::new(&context.env, context.tools)), LATE_AFTER);
        let mut events = Vec::from_iter(routines::record_interruptions(&context.env).err().map(EngineEvent::Trouble));
        events.extend(engine.turn(context.env.now()));
        while engine.has_backlog() {
            engine.wait(Duration::from_millis(200));
            events.extend(engine.turn(context.env.now()));
        }
        while engine.is_busy() {
            engine.wait(Duration::from_secs(1));
            events.extend(engine.record(context.env.now()));
        }
        let (mut records, mut trouble) = (Vec::new(), None);
        for event in events {
            match event {
                EngineEvent::Ended(record) => records.push(record),
                EngineEvent::Trouble(error) => trouble = Some(error),
            }
        }
        let failed = records.iter().find(|record| record.status == RunStatus::Failed);
        let trouble =
            trouble.or(failed.map(|record| Kind::Failed.error(format!("{}: {}", record.name, record.detail))));
        let zone = if records.is_empty() { chrono_tz::UTC } else { ZoneOption::default().for_showing(context) };
        Ok(TickReport { runs: Runs::of(records, zone), trouble })
    }
}

impl Report for TickReport {
    fn view(&self) -> View {
        self.runs.view()
    }

    fn failure(&self) -> Option<Error> {
        self.trouble.clone()
    }
}
