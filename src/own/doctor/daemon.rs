//! That reminders and jobs will be worked through, and by one daemon only.

use kit::Result;
use schedule::book::Book;
use schedule::job::Job;
use schedule::reminder::Reminder;
use tools::Context;
use tools::daemon::{Presence, Service};

use super::{Check, Status};

/// An older daemon that reads the same `reminders.json`.
const RIVAL: &str = "com.homeai.reminder-daemon";

pub(super) fn examine(context: &mut Context) -> Result<Vec<Check>> {
    let data = context.env.data_dir();
    let (reminders, mut errors) = Book::<Reminder>::in_folder(&data).read()?.all();
    let (jobs, more) = Book::<Job>::in_folder(&data).read()?.all();
    errors.extend(more);
    let now = chrono::Utc::now();
    let has_work = reminders.iter().any(|(_, reminder)| reminder.is_pending())
        || jobs.iter().any(|(_, job)| job.next(now).is_some());

    let (is_running, is_installed) =
        (Presence::of(&context.env).running().is_some(), Service::of(&context.env).is_installed());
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
    checks.extend(
        errors.iter().map(|error| Status::Fault.of("daemon", &error.message).remedy("mend that entry, or take it out")),
    );
    let rival = context.env.home().join(format!("Library/LaunchAgents/{RIVAL}.plist"));
    if rival.exists() {
        let remedy = format!("run `launchctl bootout gui/$UID/{RIVAL}`, and delete {}", rival.display());
        checks.push(
            Status::Fault
                .of("daemon", format!("{RIVAL} is installed too, and would speak every reminder twice"))
                .remedy(remedy),
        );
    }
    Ok(checks)
}
