//! The commands that change a stored job.

use access::Consent;
use chrono::{DateTime, Utc};
use clap::Args;
use kit::{Kind, Result};
use output::{Report, View};
use schedule::job::{Job, PAUSED_UNTIL};
use schedule::when::{self, Outlook};
use serde::Serialize;

use super::list::Details;
use command::time::{Timestamp, now};
use command::{Command, Context, Effect, ZoneOption};

fn change(context: &mut Context, name: &str, change: impl FnOnce(&mut Job)) -> Result<Details> {
    super::file(context).update(|entries| {
        let (at, mut job) = super::find(entries, name)?;
        change(&mut job);
        entries.put(at, &job)?;
        Ok(Details::of(&job, job.pause(entries), context))
    })
}

/// Remove a job, or stop a fade
#[derive(Args)]
pub(super) struct Remove {
    /// Its id or name
    job: String,
}

#[derive(Serialize)]
pub(super) struct Removed {
    id: String,
    command: String,
}

impl Command for Remove {
    const NAME: &str = "remove";
    const EFFECT: Effect = Effect::Writes;
    type Output = Removed;

    fn run(self, context: &mut Context) -> Result<Removed> {
        super::file(context).update(|entries| {
            let (at, details) = match super::find(entries, &self.job) {
                Ok((at, job)) => (at, Details::of(&job, None, context)),
                Err(error) => {
                    let entry = super::find_invalid(entries, &self.job).ok_or(error)?;
                    (entry.at, Details::of_invalid(&entry, context))
                }
            };
            entries.remove(&[at]);
            Ok(Removed { id: details.id, command: details.command })
        })
    }
}

impl Report for Removed {
    fn view(&self) -> View {
        View::Text(format!("Removed {}: {}", self.id, self.command))
    }
}

/// Switch a job on again. What it missed while off does not run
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
            let (_, job) = super::find(&super::file(context).read()?, &self.job)?;
            vouch_for(&job, context)?;
        }
        let details = change(context, &self.job, |job| {
            if std::mem::take(&mut job.disabled) {
                job.after = Some(Utc::now());
            }
        })?;
        server::daemon::ensure_running(context);
        Ok(details)
    }
}

/// Fails unless an agent could have added `job`. For a model, a person has to agree to a critical one again.
fn vouch_for(job: &Job, context: &mut Context) -> Result<()> {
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

/// Switch a job off, and keep it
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

/// Hold all jobs off, or one, until a time. Reminders still come
#[derive(Args)]
pub(super) struct Pause {
    /// Only this job
    job: Option<String>,
    /// Such as "sunday 6pm" or "in 3 days"
    #[arg(long, value_name = "WHEN")]
    until: String,
    #[command(flatten)]
    zone: ZoneOption,
}

/// End the pause of all jobs, or of one
#[derive(Args)]
pub(super) struct Resume {
    /// Only this job
    job: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Paused {
    job: Option<String>,
    paused_until: Option<Timestamp>,
}

fn set_pause(context: &mut Context, job: Option<String>, until: Option<Timestamp>) -> Result<Paused> {
    let time: Option<DateTime<Utc>> = until.map(|until| until.0.to_utc());
    match &job {
        Some(name) => drop(change(context, name, |job| job.paused_until = time)?),
        None => super::file(context).update(|entries| {
            entries.set_head(PAUSED_UNTIL, serde_json::json!(time));
            let own_pauses =
                if time.is_none() { entries.search("paused", |job| job.paused_until.is_some()) } else { Vec::new() };
            own_pauses.into_iter().try_for_each(|(at, mut job)| {
                job.paused_until = None;
                entries.put(at, &job)
            })
        })?,
    }
    Ok(Paused { job, paused_until: until })
}

impl Command for Pause {
    const NAME: &str = "pause";
    const EFFECT: Effect = Effect::Writes;
    type Output = Paused;

    fn run(self, context: &mut Context) -> Result<Paused> {
        let now = now(self.zone.resolve_for(&self.until, context)?);
        let until = when::parse(&self.until, now, Outlook::Ahead)?.at;
        schedule::check_storable(until)?;
        set_pause(context, self.job, Some(Timestamp(until)))
    }
}

impl Command for Resume {
    const NAME: &str = "resume";
    const EFFECT: Effect = Effect::Writes;
    type Output = Paused;

    fn run(self, context: &mut Context) -> Result<Paused> {
        let all = super::file(context).read()?.head::<DateTime<Utc>>(PAUSED_UNTIL);
        if self.job.is_some() && all.is_some_and(|until| until > Utc::now()) {
            context.note("all jobs are still paused; `schedule-ctl resume` ends that");
        }
        set_pause(context, self.job, None)
    }
}

impl Report for Paused {
    fn view(&self) -> View {
        let subject = self.job.as_deref().unwrap_or("all jobs");
        View::Text(self.paused_until.map_or_else(
            || format!("Resumed {subject}"),
            |until| format!("Paused {subject} until {}", until.spelt_out()),
        ))
    }
}
