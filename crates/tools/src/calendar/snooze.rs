use clap::Args;
use command::{Command, Context, Effect, ZoneOption};
use kit::{Kind, Result};
use language::times::{self, TimeDirection};

use super::reminder::{Row, file, find};

/// Postpone a reminder
#[derive(Args)]
#[command(after_help = "Examples:\n  calendar-ctl snooze\n  calendar-ctl snooze \"Check the oven\" --for 5m")]
pub(super) struct Snooze {
    /// Its id, or its whole text [default: the one that was spoken last]
    reminder: Option<String>,
    /// How long to postpone it, counted from now or, if it is not due yet, from its due time [default: 10m]
    #[arg(long = "for", value_name = "TIME", value_parser = times::duration)]
    length: Option<std::time::Duration>,
    /// Postpone it until this time instead
    #[arg(long, visible_alias = "at", value_name = "WHEN", conflicts_with = "length")]
    until: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

impl Command for Snooze {
    const NAME: &str = "snooze";
    const EFFECT: Effect = Effect::Writes;
    type Output = Row;

    fn run(self, context: &mut Context) -> Result<Row> {
        let zone = self.zone.resolve_for(self.until.as_deref().unwrap_or("in 1 minute"), context)?;
        let now = context.now_in(zone);
        let until = self.until.map(|text| times::parse(&text, now, TimeDirection::Ahead)).transpose()?;
        let length = self.length.unwrap_or(std::time::Duration::from_secs(600));
        let snoozed = file(context).update(|entries| {
            let spoken_last = || {
                let spoken = entries.all().0.into_iter().filter(|(_, reminder)| reminder.delivered(zone).is_some());
                spoken.max_by_key(|(_, reminder)| reminder.delivered(zone)).ok_or_else(|| {
                    Kind::NotFound.error("no reminder has been spoken").hint("name one; see `calendar-ctl reminders`")
                })
            };
            let (at, mut reminder) = self.reminder.as_ref().map_or_else(spoken_last, |text| find(entries, text))?;
            // For a repeat that has just been spoken, it is that occurrence which comes again.
            let was_just_spoken =
                reminder.delivered(zone).is_some_and(|time| now.to_utc() - time.to_utc() < chrono::TimeDelta::hours(1));
            let from = if self.reminder.is_none() || was_just_spoken || until.is_some() {
                now
            } else {
                reminder.due(zone)?.max(now)
            };
            let until = until.map_or(from + length, |until| until.at).with_timezone(&reminder.tz.unwrap_or(zone));
            schedule::check_storable(until)?;
            reminder.snooze(until);
            entries.put(at, &reminder).map(|()| reminder)
        })?;
        server::daemon::ensure_running(context);
        Ok(Row::of(&snoozed, zone))
    }
}
