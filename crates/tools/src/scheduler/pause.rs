use access::Caller;
use chrono::{DateTime, Utc};
use clap::Args;
use command::time::Timestamp;
use command::{Command, Context, Effect, ZoneOption};
use kit::Result;
use language::times::{self, TimeDirection};
use output::{Report, View};
use schedule::job::PAUSED_UNTIL;
use serde::Serialize;

use super::change::change;
use super::jobs::{JobAccess, file};

/// Pause one job or all jobs until a given time. Reminders are not paused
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

#[derive(Serialize)]
pub(super) struct Paused {
    pub job: Option<String>,
    paused_until: Option<Timestamp>,
}

pub(super) fn set_pause(context: &mut Context, job: Option<String>, until: Option<Timestamp>) -> Result<Paused> {
    let time: Option<DateTime<Utc>> = until.map(|until| until.0.to_utc());
    if job.is_none() {
        JobAccess::of(context)?.check_change(&Caller::default()).map_err(|error| error.hint("name one job"))?;
    }
    match &job {
        Some(name) => drop(change(context, name, |job| job.paused_until = time)?),
        None => file(context).update(|entries| {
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
        let zone = self.zone.resolve_for(&self.until, context)?;
        let now = context.now_in(zone);
        let until = times::parse(&self.until, now, TimeDirection::Ahead)?.at;
        schedule::check_storable(until)?;
        set_pause(context, self.job, Some(Timestamp(until)))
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
