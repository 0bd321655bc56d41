use access::Consent;
use clap::Args;
use command::{Command, Context, Effect};
use kit::{Kind, Result};
use schedule::job::Job;

use super::change::change;
use super::details::Details;
use super::jobs::{JobAccess, file, find};

/// Enable a job again. Runs that it missed while disabled are skipped
#[derive(Args)]
pub(super) struct Enable {
    /// Its id or name
    job: String,
}

impl Command for Enable {
    const NAME: &str = "enable";
    const EFFECT: Effect = Effect::Writes;
    type Output = Details;

    fn run(self, context: &mut Context) -> Result<Details> {
        if context.caller().is_agent() {
            let (_, job) = find(&file(context).read()?, &self.job, &JobAccess::of(context)?)?;
            authorise_job(&job, context)?;
        }
        let now = context.env.now();
        let details = change(context, &self.job, |job| {
            if std::mem::take(&mut job.disabled) {
                job.after = Some(now);
            }
        })?;
        server::daemon::ensure_running(context);
        Ok(details)
    }
}

/// Fails unless an agent could have added `job`. For a model, a person has to agree to a critical one again.
fn authorise_job(job: &Job, context: &mut Context) -> Result<()> {
    let is_agreed =
        matches!(&context.options.consent, Consent::Granted(grant) if grant.approvals().eq(job.confirmed.approvals()));
    context.tools.parse_nested(&job.command)?.check(&Consent::Granted(job.confirmed.clone()), context)?;
    if context.caller().is_model() && !job.confirmed.is_empty() && !is_agreed {
        context.need(&job.confirmed);
        let critical = kit::text::some_of(job.confirmed.shown(), 4);
        return Err(Kind::NeedsConfirmation.error(format!("needs confirmation: the job reaches {critical}")));
    }
    Ok(())
}
