//! The process that works through reminders and jobs: running it, finding it, and starting it when needed.

mod alert;
pub(crate) mod fade;
pub(crate) mod hosting;
mod needs;
mod presence;
mod retry;
mod runner;
mod service;
mod warmth;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
pub use hosting::check_settings;
use kit::env::Env;
use kit::{Caller, Kind, Result};
pub use needs::save_variables;
pub use presence::{Presence, Running};
pub(crate) use retry::ScheduledRun;
pub(crate) use runner::{Worker, announcement, run_job};
use schedule::engine::{Engine, News};
pub use service::Service;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::Context;
use hosting::Hosting;

/// How often the files are looked at for changes. It also bounds how long a jump of the clock goes unnoticed.
const POLL: Duration = Duration::from_millis(100);
/// A daemon is on time, so a reminder that is this late was missed.
const LATE_AFTER: TimeDelta = TimeDelta::seconds(2);
/// How long work that is under way gets to finish when the daemon is told to stop.
const FAREWELL: Duration = Duration::from_secs(3);
/// How often the daemon looks for detached routines that were killed.
const CHORES_EVERY: Duration = Duration::from_secs(30);

/// Runs the engine until `stop` is set or the data folder is gone. `tell` gets a line for each thing that happens.
pub fn serve(env: &Env, stop: &AtomicBool, mut tell: impl FnMut(&str)) -> Result<()> {
    let presence = Presence::of(env);
    let mut lock = presence.take(env)?;
    let mut engine = Engine::new(&env.data_dir(), Arc::new(Worker(env.clone())), LATE_AFTER);
    tell(&format!("working through {}", env.data_dir().display()));
    Worker(env.clone()).announce_start().iter().for_each(|remark| tell(remark));
    let mut hosting = Hosting::for_daemon(env, &mut tell);
    let mut tell_all = |news: Vec<News>| news.iter().for_each(|news| tell(&line(news)));
    let cold = warmth::start(env.clone());
    let mut next_chores = Instant::now();
    while !stop.load(Ordering::Relaxed) && presence.is_possible() {
        if Instant::now() >= next_chores {
            next_chores = Instant::now() + CHORES_EVERY;
            lock.describe();
            tell_all(crate::routine::record_interruptions(env).err().map(News::Trouble).into_iter().collect());
        }
        let hosted = hosting.lines.try_iter().map(|line| Kind::Failed.error(line)).collect::<Vec<_>>();
        tell_all(cold.try_iter().chain(hosted).chain(hosting.failure()).map(News::Trouble).collect());
        tell_all(engine.turn(Utc::now()));
        let until_due = engine.next_due().map(|due| (due - Utc::now()).to_std().unwrap_or_default());
        engine.wait(until_due.map_or(POLL, |time| time.min(POLL)));
    }
    let deadline = Instant::now() + FAREWELL;
    while presence.is_possible() {
        tell_all(engine.record(Utc::now()));
        if !engine.is_busy() || Instant::now() > deadline {
            break;
        }
        engine.wait(POLL);
    }
    Ok(())
}

/// A flag that is set when the process is asked to end. One that `outlives_terminal` takes no notice of a hang-up.
pub fn stop_on_signals(outlives_terminal: bool) -> Result<Arc<AtomicBool>> {
    let stop = Arc::<AtomicBool>::default();
    let on_hang_up = if outlives_terminal { Arc::default() } else { stop.clone() };
    for (signal, flag) in [(SIGTERM, stop.clone()), (SIGINT, stop.clone()), (SIGHUP, on_hang_up)] {
        signal_hook::flag::register(signal, flag)
            .map_err(|error| Kind::Failed.error(format!("cannot catch signals: {error}")))?;
    }
    Ok(stop)
}

fn line(news: &News) -> String {
    let text = match news {
        News::Ended(record) => {
            format!("{} ({}) {}: {}", record.name, record.job, crate::view::word(record.status), record.detail)
        }
        News::Trouble(error) => error.message.clone(),
    };
    format!("{} {text}", Utc::now().format("%FT%TZ"))
}

impl Context {
    /// Makes sure that a daemon could run the commands of `tools` as this process would. Call it before adding a job.
    pub(crate) fn check_daemon(&mut self, tools: &[&str]) -> Result<()> {
        let (running, service) = (Presence::of(&self.env).running(), Service::of(&self.env));
        let others = running.iter().filter_map(Running::env).chain(service.is_installed().then(|| service.env()));
        others.collect::<Vec<_>>().into_iter().try_for_each(|env| needs::compare(self.settings()?, env, tools))
    }

    /// Stops the daemon if it runs a binary in `folder`, which is about to be removed.
    pub fn stop_daemon_in(&mut self, folder: &Path) -> Result<()> {
        let presence = Presence::of(&self.env);
        if presence.running().is_some_and(|running| running.is_from(folder)) && presence.stop()? {
            self.note("stopped the daemon; reminders and jobs wait until one runs again");
        }
        Ok(())
    }

    /// Has a running daemon go on with `binary`, which has just been installed. The outcome is a note.
    pub fn restart_daemon(&mut self, binary: &Path) {
        let presence = Presence::of(&self.env);
        let Some(running) = presence.running() else { return };
        let remedy = "`homeai daemon install` moves it to this one";
        let outcome = if !running.is_from(kit::store::folder_of(binary)) {
            Err(Kind::Failed.error("it was started from another place"))
        } else if Service::of(&self.env).is_installed() {
            // The service manager starts it again.
            presence.stop().map(drop)
        } else {
            running.env_for_restart(&self.env).and_then(|env| {
                presence.stop()?;
                presence.prepare()?;
                crate::detach::start_binary(binary, &env, ["homeai", "daemon", "--autostarted"])
            })
        };
        self.note(match outcome {
            Ok(()) => "restarted the daemon, so that it runs the new binary".to_owned(),
            Err(error) => format!("the daemon does not run the new binary, as {error}; {remedy}"),
        });
    }

    /// Remarks on it if no daemon is there to do work that waits.
    pub(crate) fn miss_daemon(&mut self) {
        if Presence::of(&self.env).running().is_none() {
            self.note("no daemon is running; see `homeai daemon status`");
        }
    }

    /// Whether this process will start a daemon if none is running.
    pub(crate) fn starts_daemon(&self) -> bool {
        self.env.var("HOMEAI_AUTOSTART") != Some("0")
    }

    /// Starts the daemon if none is running. What has been added stays if that fails, so it is only said.
    pub(crate) fn ensure_daemon(&mut self) {
        let presence = Presence::of(&self.env);
        let started = match presence.running() {
            Some(_) => return,
            None if self.starts_daemon() => {
                let nobodys = Caller::restored(&self.env, &BTreeMap::new());
                presence.prepare().and_then(|()| crate::detach::start(&nobodys, ["homeai", "daemon", "--autostarted"]))
            }
            None => Err(Kind::Failed.error("no daemon is running")),
        };
        self.notes.extend(
            started.err().map(|error| format!("{error}; run `homeai daemon`, or `schedule-ctl tick` from cron")),
        );
    }
}
