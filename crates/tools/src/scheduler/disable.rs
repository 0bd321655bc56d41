use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::change::change;
use super::details::Details;

/// Disable a job without removing it
#[derive(Args)]
pub(super) struct Disable {
    /// Its id or name
    job: String,
}

impl Command for Disable {
    const NAME: &str = "disable";
    const EFFECT: Effect = Effect::Writes;
    type Output = Details;

    fn run(self, context: &mut Context) -> Result<Details> {
        change(context, &self.job, |job| (job.disabled, job.retry) = (true, None))
    }
}
