use chrono::{DateTime, Utc};
use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use schedule::job::PAUSED_UNTIL;

use super::jobs::file;
use super::pause::{Paused, set_pause};

/// End the pause of all jobs, or of one
#[derive(Args)]
pub(super) struct Resume {
    /// Only this job
    job: Option<String>,
}

impl Command for Resume {
    const NAME: &str = "resume";
    const EFFECT: Effect = Effect::Writes;
    type Output = Paused;

    fn run(self, context: &mut Context) -> Result<Paused> {
        let all = file(context).read()?.head::<DateTime<Utc>>(PAUSED_UNTIL);
        if self.job.is_some() && all.is_some_and(|until| until > context.env.now()) {
            context.note("all jobs are still paused; `schedule-ctl resume` ends that");
        }
        set_pause(context, self.job, None)
    }
}
