use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::Args;
use command::{Command, Context, Effect};
use hass::mirror::MirrorStatus;
use kit::text::count;
use kit::{Error, Kind, Result};
use output::{Report, Table, View};
use serde::Serialize;
use server::daemon::{DaemonFiles, Service};
use server::served;

/// Show whether the daemon is running, and how its mirror of the house is doing; exit 1 if it is not
#[derive(Args)]
pub struct Status {}

#[derive(Serialize)]
pub struct State {
    running: bool,
    pid: Option<i32>,
    since: Option<DateTime<Utc>>,
    service: Option<PathBuf>,
    data: PathBuf,
    /// `None` if it does not answer this process.
    version: Option<String>,
    mirror: Option<MirrorStatus>,
    commands_served: Option<u64>,
    /// Why a command from this shell runs in its own process.
    not_served: Option<String>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Status {
    const NAME: &str = "daemon status";
    const EFFECT: Effect = Effect::Reads;
    type Output = State;

    fn run(self, context: &mut Context) -> Result<State> {
        let (running, service) = (DaemonFiles::of(&context.env).running(), Service::of(&context.env));
        let (status, not_served) = match running.as_ref().map(|_| served::status(&context.env)) {
            Some(Ok(mut status)) => {
                let not_served = status.not_served.take();
                (Some(status), not_served)
            }
            Some(Err(why)) => (None, Some(why)),
            None => (None, None),
        };
        Ok(State {
            version: status.as_ref().map(|status| status.version.clone()),
            commands_served: status.as_ref().map(|status| status.commands_served),
            mirror: status.map(|status| status.mirror),
            not_served,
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
        let mut fields = vec![("daemon", daemon)];
        fields.extend(self.version.clone().map(|version| ("version", version)));
        match &self.mirror {
            Some(MirrorStatus { url: Some(url), entities, built: Some(built), heard: Some(heard), .. }) => {
                fields.push(("connection", format!("{url}, last heard {} ago", time(*heard))));
                fields.push(("mirror", format!("{}, built {} ago", count(*entities, "entity"), time(*built))));
            }
            Some(mirror) => {
                fields.push(("connection", format!("none: {}", mirror.problem.as_deref().unwrap_or_default())))
            }
            None => {}
        }
        fields.extend(self.commands_served.map(|served| ("served", count(served as usize, "command"))));
        fields.extend(self.not_served.clone().map(|why| ("this shell", format!("not served, as {why}"))));
        fields.extend([("service", service), ("data", self.data.display().to_string())]);
        Table::fields(fields).into()
    }

    fn failure(&self) -> Option<Error> {
        (!self.running).then(|| Kind::Failed.error("the daemon is not running").hint("homeai daemon install"))
    }
}
