//! `homeai daemon` and the commands that manage it.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::Args;
use command::{Command, Context, Done, Effect};
use kit::{Error, Kind, Result};
use output::{Report, Table, View};
use serde::Serialize;
use server::daemon::{self, DaemonFiles, Service};

/// Deliver reminders and run jobs, in the foreground
#[derive(Args)]
pub struct Daemon {
    /// Started by a command that added a job: outlive its terminal, and do not bring back a folder that is gone
    #[arg(long, hide = true)]
    autostarted: bool,
}

impl Command for Daemon {
    const NAME: &str = "daemon";
    const EFFECT: Effect = Effect::Serves;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let stop = daemon::stop_on_signals(self.autostarted)?;
        if !self.autostarted || DaemonFiles::of(&context.env).is_possible() {
            daemon::serve(&context.env, tools::TOOLS, tools::record_interruptions, &stop, |line| {
                context.console.say(line)
            })?;
        }
        Ok(Done::new("The daemon has stopped"))
    }
}

/// Have the system keep the daemon running, and save the variables that it needs to the settings file
#[derive(Args)]
pub struct Install {}

impl Command for Install {
    const NAME: &str = "daemon install";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        if context.env.var(crate::setup::demo::VARIABLE).is_some() {
            return Err(Kind::Usage
                .error("the demo installs nothing")
                .hint("its daemon starts by itself, and ends with it"));
        }
        let (file, saved) = daemon::save_variables(context.settings()?)?;
        if !saved.is_empty() {
            context.note(format!(
                "saved {} to {}, as a service has no shell's variables",
                saved.join(", "),
                file.display()
            ));
        }
        let service = Service::of(&context.env);
        let started_by_hand = DaemonFiles::of(&context.env).running().filter(|_| !service.is_installed());
        service.install(&crate::programs::binary()?)?;
        // The service takes over as soon as that one has gone.
        if started_by_hand.is_some() {
            DaemonFiles::of(&context.env).stop()?;
        }
        if cfg!(target_os = "linux") {
            context.note("to keep it running while you are logged out, run `loginctl enable-linger`");
        }
        Ok(Done::new(format!("Installed and started {}", service.file().display())))
    }
}

/// Stop the daemon, and take it out of the system's services. Reminders and jobs stay
#[derive(Args)]
pub struct Uninstall {}

impl Command for Uninstall {
    const NAME: &str = "daemon uninstall";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let service = Service::of(&context.env);
        let message = if service.uninstall()? {
            format!("Removed {}", service.file().display())
        } else {
            "No service was installed".into()
        };
        DaemonFiles::of(&context.env).stop()?;
        Ok(Done::new(message))
    }
}

/// Stop the running daemon. An installed service starts it again
#[derive(Args)]
pub struct Stop {}

impl Command for Stop {
    const NAME: &str = "daemon stop";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        Ok(Done::new(if DaemonFiles::of(&context.env).stop()? {
            "Stopped the daemon"
        } else {
            "No daemon was running"
        }))
    }
}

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
        })
    }
}

impl Report for State {
    fn view(&self) -> View {
        let time = |since: DateTime<Utc>| kit::text::roughly((Utc::now() - since).to_std().unwrap_or_default());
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
