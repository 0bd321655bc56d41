//! The daemon's main loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use chrono::TimeDelta;
use hass::mirror::Mirror;
use kit::env::Env;
use kit::file_cache::FileCache;
use kit::resources::Resources;
use kit::{Kind, Result};
use schedule::engine::{Engine, EngineEvent};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::files::DaemonFiles;
use super::hosting::ChannelHost;
use super::keep_warm;
use super::runner::JobRunner;
use crate::approvals::Attendants;
use crate::listener::{Listener, Program};
use crate::served::CommandSocket;

/// How often the files are looked at for changes. It also bounds how long a jump of the clock goes unnoticed.
const POLL: Duration = Duration::from_millis(100);
/// A daemon is on time, so a reminder that is this late was missed.
const LATE_AFTER: TimeDelta = TimeDelta::seconds(2);
/// How long work that is under way gets to finish when the daemon is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// How often the daemon looks for detached routines that were killed, and frees models that are no longer used.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(30);

/// Runs the engine until `stop` is set or the data folder is gone. `log` gets a line for each thing that happens.
pub fn serve(env: &Env, program: Program, stop: &AtomicBool, mut log: impl FnMut(&str)) -> Result<()> {
    let (files, tools) = (DaemonFiles::of(env), program.tools);
    let mut lock = files.take(env)?;
    let cache = Arc::new(FileCache::default());
    let env = &env.clone().with_resources(Resources::default().with(Mirror::start(env)).with(cache.clone()));
    // Reminders and jobs go on without the socket, and commands then run in their own processes.
    let socket = CommandSocket::open(env, tools).inspect_err(|error| log(&error.message)).ok();
    let (mut listener, mut attendants) = (Listener::new(env, program), Attendants::new(env, tools));
    listener.turn().iter().for_each(|line| log(line));
    let mut engine = Engine::new(&env.data_dir(), Arc::new(JobRunner::new(env, tools)), LATE_AFTER);
    log(&format!("working through {}", env.data_dir().display()));
    JobRunner::new(env, tools).announce_start().iter().for_each(|remark| log(remark));
    let mut hosting = ChannelHost::for_daemon(env, tools, &mut log);
    let mut log_all = |events: Vec<EngineEvent>| events.iter().for_each(|event| log(&line(event, env)));
    let warming_errors = keep_warm::start(env.clone());
    let mut next_upkeep = Instant::now();
    while !stop.load(Ordering::Relaxed) && files.exists() {
        if Instant::now() >= next_upkeep {
            next_upkeep = Instant::now() + UPKEEP_INTERVAL;
            lock.describe();
            cache.free_unused(Instant::now());
            log_all(routines::record_interruptions(env).err().map(EngineEvent::Trouble).into_iter().collect());
        }
        let hosted = hosting.lines.try_iter().chain(listener.turn()).chain(attendants.turn());
        let hosted = hosted.map(|line| Kind::Failed.error(line)).collect::<Vec<_>>();
        log_all(warming_errors.try_iter().chain(hosted).chain(hosting.failure()).map(EngineEvent::Trouble).collect());
        log_all(engine.turn(env.now()));
        let until_due = engine.next_due().map(|due| (due - env.now()).to_std().unwrap_or_default());
        engine.wait(until_due.map_or(POLL, |time| time.min(POLL)));
    }
    socket.iter().for_each(CommandSocket::close);
    let deadline = Instant::now() + SHUTDOWN_GRACE;
    while files.exists() {
        log_all(engine.record(env.now()));
        let is_busy = engine.is_busy() || socket.iter().any(CommandSocket::is_busy) || listener.is_busy();
        if !is_busy || Instant::now() > deadline {
            break;
        }
        engine.wait(POLL);
    }
    Ok(())
}

/// A flag that is set when the process is asked to end. One that `outlives_terminal` ignores SIGHUP.
pub fn stop_on_signals(outlives_terminal: bool) -> Result<Arc<AtomicBool>> {
    let stop = Arc::<AtomicBool>::default();
    let on_hang_up = if outlives_terminal { Arc::default() } else { stop.clone() };
    for (signal, flag) in [(SIGTERM, stop.clone()), (SIGINT, stop.clone()), (SIGHUP, on_hang_up)] {
        signal_hook::flag::register(signal, flag)
            .map_err(|error| Kind::Failed.error(format!("cannot catch signals: {error}")))?;
    }
    Ok(stop)
}

fn line(event: &EngineEvent, env: &Env) -> String {
    let text = match event {
        EngineEvent::Ended(record) => {
            format!("{} ({}) {}: {}", record.name, record.job, output::word(record.status), record.detail)
        }
        EngineEvent::Trouble(error) => error.message.clone(),
    };
    format!("{} {text}", env.now().format("%FT%TZ"))
}
