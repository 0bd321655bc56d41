use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::Args;
use command::{Command, Context, Effect};
use kit::{Error, Kind, Result};
use output::{Report, Table, View};
use serde::Serialize;
use server::daemon::{DaemonFiles, Service};

/// Show whether the daemon is running; exit 1 if it is not
#[derive(Args)]
pub struct Status {}

#[derive(Serialize)]
pub struct State {
    running: bool,
    pid: Option<i32>,
    since: Option<DateTime<Utc>>,
    service: Option<PathBuf>,
    data: PathBuf,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Status {
    const NAME: &str = "daemon status";
    const EFFECT: Effect = Effect::Reads;
    type Output = State;

    fn run(self, context: &mut Context) -> Result<State> {
        let (running, service) = (DaemonFiles::of(&context.env).running(), Service::of(&context.env));
        Ok(State {
            running: running.is_some(),
            pid: running.as_ref().and_then(|running| running.pid),
            since: running.and_then(|running| running.since),
            service: service.is_installed().then(|| service.file().to_owned()),
            data: context.env.data_dir(),
            now: context.env.now(),
        })
    }
}

impl Report for State {
    fn view(&self) -> View {
        let time = |since: DateTime<Utc>| kit::text::roughly((self.now - since).to_std().unwrap_or_default());
        let daemon = match self.pid.zip(self.since) {
            Some((pid, since)) => format!("running for {}, as process {pid}", time(since)),
            None => (if self.running { "starting" } else { "not running" }).to_owned(),
        };
        let service =
            self.service.as_ref().map_or_else(|| "not installed".to_owned(), |file| file.display().to_string());
        Table::fields([("daemon", daemon), ("service", service), ("data", self.data.display().to_string())]).into()
    }

    fn failure(&self) -> Option<Error> {
        (!self.running).then(|| Kind::Failed.error("the daemon is not running").hint("homeai daemon install"))
    }
}
