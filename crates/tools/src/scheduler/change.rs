//! Changing one stored job.

use command::Context;
use kit::Result;
use schedule::job::Job;

use super::details::Details;
use super::jobs::{JobAccess, file, find};

pub(super) fn change(context: &mut Context, name: &str, change: impl FnOnce(&mut Job)) -> Result<Details> {
    let access = JobAccess::of(context)?;
    file(context).update(|entries| {
        let (at, mut job) = find(entries, name, &access)?;
        access.check_change(&job.caller)?;
        change(&mut job);
        entries.put(at, &job)?;
        Ok(Details::of(&job, job.pause(entries), context))
    })
}
