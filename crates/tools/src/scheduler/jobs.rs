//! Finding a stored job.

use access::Caller;
use command::Context;
use command::nested::{shown, shown_to_anyone};
use kit::{Kind, Result};
use language::names::{Pick, closest, fold, pick};
use schedule::entries::{Entries, EntryFile, InvalidEntry};
use schedule::job::Job;

pub(super) fn file(context: &Context) -> EntryFile<Job> {
    EntryFile::in_folder(&context.env.data_dir())
}

/// A job's command line, as the caller may see it.
pub(super) fn shown_to(context: &Context, command: &[String]) -> String {
    if context.caller().is_outsider() { shown_to_anyone(command, context.tools) } else { shown(command) }
}

/// Who looks at the jobs, or changes them.
pub(super) struct JobAccess {
    caller: Caller,
    /// A caller that has only a part of the house sees only its own jobs, as the others may name the rest.
    pub is_scoped: bool,
}

impl JobAccess {
    pub fn of(context: &mut Context) -> Result<Self> {
        Ok(Self { caller: context.caller().clone(), is_scoped: context.is_scoped()? })
    }

    pub fn sees(&self, job: &Job) -> bool {
        !self.is_scoped || self.caller.is_same_agent(&job.caller)
    }

    /// Fails unless the caller may change what `author` has stored.
    pub fn check_change(&self, author: &Caller) -> Result<()> {
        if self.caller.may_change(author) {
            return Ok(());
        }
        Err(Kind::Blocked.error("blocked: a key changes only its own jobs").hint("tell the user"))
    }
}

/// The entry with this id or this whole name, if it cannot be read as a job.
pub(super) fn find_invalid(entries: &Entries<Job>, text: &str, access: &JobAccess) -> Option<InvalidEntry> {
    let is_named = |entry: &InvalidEntry| entry.fields["name"].as_str().is_some_and(|name| fold(name) == fold(text));
    let found = entries.invalid().into_iter().find(|entry| entry.fields["id"] == text.trim() || is_named(entry));
    found.filter(|_| !access.is_scoped)
}

/// The job with this id or this whole name, and its place.
pub(super) fn find(entries: &Entries<Job>, text: &str, access: &JobAccess) -> Result<(usize, Job)> {
    let text = text.trim();
    if let Some(found) = entries.search(text, |job| job.id == text && access.sees(job)).pop() {
        return Ok(found);
    }
    let (mut jobs, _) = entries.all();
    jobs.retain(|(_, job)| access.sees(job));
    let names = |(_, job): &'_ (usize, Job)| job.name.as_ref().map(|name| fold(name));
    let named: Vec<_> = jobs.iter().filter(|job| names(job) == Some(fold(text))).collect();
    let meant: Vec<String> = match (&named[..], pick(text, &jobs, |(_, job)| job.name.as_deref().into_iter().collect()))
    {
        ([one], _) => return Ok((*one).clone()),
        ([], Pick::One { item, .. }) => item.1.name.iter().cloned().collect(),
        (_, Pick::Several(all)) => all.iter().take(12).map(|(_, job)| job.id.clone()).collect(),
        _ => closest(text, jobs.iter().map(|(_, job)| job.id.as_str())),
    };
    if let Some(invalid) = find_invalid(entries, text, access) {
        return Err(invalid.error);
    }
    Err(Kind::NotFound
        .error(format!("{text:?} is not the id or the name of one job"))
        .candidates(meant)
        .hint("schedule-ctl list"))
}
