//! Starting, stopping and checking the daemon from a command.

use std::path::Path;

use access::Caller;
use command::Context;
use kit::{Kind, Result};

use super::files::{DaemonFiles, Running};
use super::needs;
use super::service::Service;

/// Makes sure that a daemon could run the commands of `tools` as this process would. Call it before adding a job.
pub fn check_environment(context: &mut Context, tools: &[&str]) -> Result<()> {
    let (running, service) = (DaemonFiles::of(&context.env).running(), Service::of(&context.env));
    let others = running.iter().filter_map(Running::env).chain(service.is_installed().then(|| service.env()));
    others.collect::<Vec<_>>().into_iter().try_for_each(|env| needs::compare(context.settings()?, env, tools))
}

/// Stops the daemon if it runs a binary in `folder`, which is about to be removed.
pub fn stop_if_running_from(context: &mut Context, folder: &Path) -> Result<()> {
    let files = DaemonFiles::of(&context.env);
    if files.running().is_some_and(|running| running.is_from(folder)) && files.stop()? {
        context.note("stopped the daemon; reminders and jobs wait until one runs again");
    }
    Ok(())
}

/// Restarts a running daemon with `binary`, which has just been installed. A note reports the outcome.
pub fn restart(context: &mut Context, binary: &Path) {
    let files = DaemonFiles::of(&context.env);
    let Some(running) = files.running() else { return };
    let remedy = "`homeai daemon install` moves it to this one";
    let outcome = if !running.is_from(kit::store::folder_of(binary)) {
        Err(Kind::Failed.error("it was started from another place"))
    } else if Service::of(&context.env).is_installed() {
        // The service manager starts it again.
        files.stop().map(drop)
    } else {
        running.env_for_restart(&context.env).and_then(|env| {
            files.stop()?;
            files.prepare()?;
            command::detach::start_binary(binary, &env, ["homeai", "daemon", "--autostarted"], "")
        })
    };
    context.note(match outcome {
        Ok(()) => "restarted the daemon, so that it runs the new binary".to_owned(),
        Err(error) => format!("the daemon does not run the new binary, as {error}; {remedy}"),
    });
}

/// Adds a note if no daemon is running to do the pending work.
pub fn note_if_not_running(context: &mut Context) {
    if DaemonFiles::of(&context.env).running().is_none() {
        context.note("no daemon is running; see `homeai daemon status`");
    }
}

/// Whether this process will start a daemon if none is running.
pub fn will_autostart(context: &Context) -> bool {
    context.env.var("HOMEAI_AUTOSTART") != Some("0")
}

/// Starts the daemon if none is running. A failure is only a note, because the job or reminder is stored already.
pub fn ensure_running(context: &mut Context) {
    let files = DaemonFiles::of(&context.env);
    let started = match files.running() {
        Some(_) => return,
        None if will_autostart(context) => {
            let owners = context.env.for_caller(Caller::default());
            files.prepare().and_then(|()| command::detach::start(&owners, ["homeai", "daemon", "--autostarted"], ""))
        }
        None => Err(Kind::Failed.error("no daemon is running")),
    };
    context
        .note_all(started.err().map(|error| format!("{error}; run `homeai daemon`, or `schedule-ctl tick` from cron")));
}
