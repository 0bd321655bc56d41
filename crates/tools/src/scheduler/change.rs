//! Changing one stored job.

use command::Context;
use kit::Result;
use schedule::job::Job;

use super::details::Details;
use super::jobs::{file, find};

pub(super) fn change(context: &mut Context, name: &str, change: impl FnOnce(&mut Job)) -> Result<Details> {
    file(context).update(|entries| {
        let (at, mut job) = find(entries, name)?;
        change(&mut job);
        entries.put(at, &job)?;
        Ok(Details::of(&job, job.pause(entries), context))
    })
}
