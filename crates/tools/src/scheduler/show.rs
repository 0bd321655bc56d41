use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::details::Details;
use super::jobs::{JobAccess, file, find, find_invalid};

/// Show a job and its next three runs
#[derive(Args)]
pub(super) struct Show {
    /// Its id or name
    job: String,
}

impl Command for Show {
    const NAME: &str = "show";
    const EFFECT: Effect = Effect::Reads;
    type Output = Details;

    fn run(self, context: &mut Context) -> Result<Details> {
        let (entries, access) = (file(context).read()?, JobAccess::of(context)?);
        match find(&entries, &self.job, &access) {
            Ok((_, job)) => Ok(Details::of(&job, job.pause(&entries), context)),
            Err(error) => Ok(Details::of_invalid(&find_invalid(&entries, &self.job, &access).ok_or(error)?, context)),
        }
    }
}
