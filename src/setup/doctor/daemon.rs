//! Checks that reminders and jobs will be worked through, and by one daemon only.

use command::Context;
use kit::Result;
use kit::env::Env;
use schedule::entries::EntryFile;
use schedule::failure::{Failure, FailureLog};
use schedule::job::Job;
use schedule::reminder::Reminder;
use server::daemon::{DaemonFiles, Service};
use server::served;

use super::check::{Check, Status};

/// An older daemon that reads the same `reminders.json`.
const OLD_DAEMON: &str = "com.homeai.reminder-daemon";

pub(super) fn examine(context: &mut Context) -> Result<Vec<Check>> {
    let data = context.env.data_dir();
    let (reminders, mut errors) = EntryFile::<Reminder>::in_folder(&data).read()?.all();
    errors.extend(reminders.iter().filter_map(|(_, reminder)| reminder.due(Default::default()).err()));
    let mut faults: Vec<_> = errors.into_iter().map(|error| error.message).collect();
    faults.extend(tools::invalid_jobs(context)?);
    let (jobs, _) = EntryFile::<Job>::in_folder(&data).read()?.all();
    let now = context.env.now();
    let has_work = reminders.iter().any(|(_, reminder)| reminder.is_pending())
        || jobs.iter().any(|(_, job)| job.wake(now).is_some());

    let (is_running, is_installed) =
        (DaemonFiles::of(&context.env).running().is_some(), Service::of(&context.env).is_installed());
    let install = "run `homeai daemon install`, unless cron runs `schedule-ctl tick`";
    let mut checks = vec![match (is_running, is_installed) {
        (true, true) => Status::Ok.of("daemon", "running as a service"),
        (false, true) => Status::Fault
            .of("daemon", "its service is installed and not running")
            .remedy("run `homeai daemon install` again"),
        (true, false) => Status::Warning.of("daemon", "running, but it will not be after a reboot").remedy(install),
        (false, false) if has_work => {
            Status::Warning.of("daemon", "not running, and reminders or jobs are waiting").remedy(install)
        }
        (false, false) => Status::Ok.of("daemon", "not needed until a reminder or job is added"),
    }];
    checks.extend(is_running.then(|| serving(&context.env)));
    checks.extend(faults.iter().map(|fault| Status::Fault.of("daemon", fault).remedy("fix that entry, or remove it")));
    for problem in routines::problems(&context.env, tools::TOOLS)? {
        checks.push(Status::Warning.of("routines", problem).remedy("save it again with --force, or delete it"));
    }
    let old_daemon = context.env.home().join(format!("Library/LaunchAgents/{OLD_DAEMON}.plist"));
    if old_daemon.exists() {
        let remedy = format!("run `launchctl bootout gui/$UID/{OLD_DAEMON}`, and delete {}", old_daemon.display());
        checks.push(
            Status::Fault
                .of("daemon", format!("{OLD_DAEMON} is installed too, and would speak every reminder twice"))
                .remedy(remedy),
        );
    }
    Ok(checks)
}

/// Whether the running daemon serves the commands of this shell, and from its mirror.
fn serving(env: &Env) -> Check {
    let not_served = |why| {
        Status::Warning
            .of("serving", format!("commands run in their own processes, and the daemon is not used: {why}"))
            .remedy("to have them served, run `homeai daemon install` from this shell, and leave HOMEAI_DIRECT unset")
    };
    match served::status(env) {
        Err(why) | Ok(served::Status { not_served: Some(why), .. }) => not_served(why),
        Ok(status) => match status.mirror.problem {
            None => Status::Ok.of("serving", "the daemon serves commands from its mirror of the house"),
            Some(problem) => Status::Warning
                .of("serving", format!("the daemon serves commands, but has no mirror of the house: {problem}"))
                .remedy("each command connects by itself until the daemon has reconnected"),
        },
    }
}

/// What has failed with nobody watching, until the owner dismisses it.
pub(super) fn failures(context: &mut Context) -> Result<Vec<Check>> {
    const MOST_SHOWN: usize = 10;
    let failures = FailureLog::in_folder(&context.env.data_dir()).list()?;
    let check = |failure: &Failure| {
        let dismiss = kit::text::command_line(["schedule-ctl", "dismiss", &failure.id]);
        Status::Warning
            .of("failures", failure.sentence())
            .remedy(format!("once you have dealt with it, run `{dismiss}`"))
    };
    let mut checks: Vec<_> = failures.iter().take(MOST_SHOWN).map(check).collect();
    if failures.len() > MOST_SHOWN {
        let more = format!("and {} more", failures.len() - MOST_SHOWN);
        checks.push(Status::Warning.of("failures", more).remedy("run `schedule-ctl failures`"));
    }
    Ok(checks)
}
