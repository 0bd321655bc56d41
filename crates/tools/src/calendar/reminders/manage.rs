//! Putting reminders off, and cancelling them.

use super::{Row, Status, file, zone_for};
use chrono::Utc;
use clap::Args;
use command::time::now;
use command::{Command, Context, Effect, ZoneOption};
use kit::{Kind, Result};
use language::names::{closest, fold};
use schedule::entries::Entries;
use schedule::reminder::Reminder;
use schedule::when::{self, Outlook};

/// The reminder with this id, or with just this text.
fn find(entries: &Entries<Reminder>, text: &str) -> Result<(usize, Reminder)> {
    let text = text.trim();
    if let Some(found) = entries.search(text, |reminder| reminder.id() == text).pop() {
        return Ok(found);
    }
    let (all, _) = entries.all();
    let mut found: Vec<_> =
        all.iter().filter(|(_, reminder)| reminder.id() == text || fold(&reminder.message) == fold(text)).collect();
    language::names::prefer(&mut found, |(_, reminder)| !reminder.fired);
    let meant = match found[..] {
        [one] => return Ok(one.clone()),
        [] => closest(text, all.iter().map(|(_, reminder)| reminder.message.as_str())),
        _ => found.iter().take(12).map(|(_, reminder)| reminder.id()).collect(),
    };
    Err(Kind::NotFound
        .error(format!("{text:?} is not the id or the text of one reminder"))
        .candidates(meant)
        .hint("calendar-ctl reminders"))
}

/// Cancel a reminder, with all its repeats
#[derive(Args)]
pub(in crate::calendar) struct CancelReminder {
    /// Its id, or its whole text
    reminder: String,
}

impl Command for CancelReminder {
    const NAME: &str = "cancel-reminder";
    const EFFECT: Effect = Effect::Writes;
    type Output = Row;

    fn run(self, context: &mut Context) -> Result<Row> {
        let reminder = file(context).update(|entries| {
            let (at, reminder) = find(entries, &self.reminder)?;
            entries.remove(&[at]);
            Ok(reminder)
        })?;
        Ok(Row { status: Status::Cancelled, ..Row::of(&reminder, zone_for([&reminder].into_iter(), context)) })
    }
}

/// Put a reminder off
#[derive(Args)]
#[command(after_help = "Examples:\n  calendar-ctl snooze\n  calendar-ctl snooze \"Check the oven\" --for 5m")]
pub(in crate::calendar) struct Snooze {
    /// Its id, or its whole text [default: the one that was spoken last]
    reminder: Option<String>,
    /// For how long, from now or from its time if that is still to come [default: 10m]
    #[arg(long = "for", value_name = "TIME", value_parser = when::duration)]
    length: Option<std::time::Duration>,
    /// Until when instead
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
        let now = now(self.zone.resolve_for(self.until.as_deref().unwrap_or("in 1 minute"), context)?);
        let zone = now.timezone();
        let until = self.until.map(|text| when::parse(&text, now, Outlook::Ahead)).transpose()?;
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
                reminder.delivered(zone).is_some_and(|time| Utc::now() - time.to_utc() < chrono::TimeDelta::hours(1));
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
