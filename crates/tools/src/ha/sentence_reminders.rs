//! The reminders and timers of `ha-ctl do`. A timer is a reminder with a label, so `calendar-ctl` stores both.

use chrono::{DateTime, Utc};
use command::Context;
use command::time::Timestamp;
use hass::write::Mode;
use kit::text::count;
use kit::{Error, Kind, Result};
use schedule::entries::EntryFile;
use sentences::{Reminder, Wording};
use serde_json::{Value, json};

use super::sentence_policy::authorise;
use super::sentence_reply::{Action, Reply};

/// A timer that is still running.
struct Timer {
    id: String,
    label: String,
    due: DateTime<Utc>,
}

pub(super) fn set(reminder: &Reminder, wording: &Wording, context: &mut Context) -> Result<Reply> {
    let Reminder { text, at, timer } = reminder;
    let mut words = vec!["calendar-ctl".to_owned(), "remind".to_owned(), format!("--at={at}")];
    words.extend(timer.iter().map(|label| format!("--timer={label}")));
    words.extend(["--".to_owned(), text.clone()]);
    // A time that could mean two things makes the sentence unclear.
    let unclear =
        |error: Error| if error.candidates.is_empty() { error } else { Error { kind: Kind::NotFound, ..error } };
    let stored = run(&words, context).map_err(unclear)?;

    let due = stored["due_at"].as_str().and_then(|due| DateTime::parse_from_rfc3339(due).ok());
    let zone = stored["tz"].as_str().and_then(|zone| zone.parse().ok()).unwrap_or_default();
    let said = match due {
        Some(_) if timer.is_some() && wording.is_english() => {
            format!("The timer is set for {}", length(language::times::duration(at)?.as_secs()))
        }
        Some(due) if wording.is_english() => {
            let repeat = stored["repeat"].as_str().map(|repeat| format!(", and then {repeat}")).unwrap_or_default();
            format!("I will remind you {}{repeat}", Timestamp::new(due, zone).spoken(context.env.now()))
        }
        _ => wording.replies.done.to_owned(),
    };
    let action =
        Action { service: "calendar-ctl remind".into(), entity_ids: Vec::new(), data: json!({"text": text, "at": at}) };
    Ok(Reply::of_commands(vec![action], &said, context))
}

pub(super) fn cancel_timers(label: Option<&str>, all: bool, wording: &Wording, context: &mut Context) -> Result<Reply> {
    let mut timers = timers(context)?;
    timers.retain(|timer| label.is_none_or(|label| language::names::spelt_alike(label, &timer.label)));
    if timers.is_empty() {
        let reason =
            if label.is_some() && wording.is_english() { "no such timer is running" } else { wording.replies.no_timer };
        return Err(Kind::NotFound.error(reason).hint("calendar-ctl reminders"));
    }
    if timers.len() > 1 && !all {
        let reason = if wording.is_english() { "several timers are running" } else { wording.replies.which_device };
        let error = Kind::NotFound.error(reason).candidates(timers.into_iter().map(|timer| timer.id));
        return Err(error.hint("name one, or say \"cancel all timers\""));
    }
    let mut actions = Vec::new();
    for timer in &timers {
        run(&["calendar-ctl".into(), "cancel-reminder".into(), timer.id.clone()], context)?;
        let service = "calendar-ctl cancel-reminder".into();
        actions.push(Action { service, entity_ids: Vec::new(), data: json!({"id": timer.id}) });
    }
    let in_english = format!("I have cancelled {}", count(timers.len(), "timer"));
    Ok(Reply::of_commands(actions, if wording.is_english() { &in_english } else { wording.replies.done }, context))
}

pub(super) fn time_left(wording: &Wording, context: &mut Context) -> Result<Reply> {
    let now = context.env.now();
    let describe = |Timer { label, due, .. }: &Timer| {
        let seconds = u64::try_from((*due - now).num_seconds()).unwrap_or_default();
        match wording.is_english() {
            true => format!("The {label} timer has {} left", length(seconds)).replace("  ", " "),
            false => format!("{label} {} min {} s", seconds / 60, seconds % 60).trim_start().to_owned(),
        }
    };
    let parts: Vec<_> = timers(context)?.iter().map(describe).collect();
    Ok(Reply::answer(if parts.is_empty() { wording.replies.no_timer.into() } else { parts.join(". ") }, Vec::new()))
}

/// The running timers. At a satellite that has timers of its own, only those count.
fn timers(context: &mut Context) -> Result<Vec<Timer>> {
    authorise(("calendar-ctl", "reminders"), &context.policy()?, context.tools)?;
    let (mut all, _) = EntryFile::<schedule::reminder::Reminder>::in_folder(&context.env.data_dir()).read()?.all();
    all.retain(|(_, reminder)| reminder.timer.is_some() && !reminder.fired);
    language::names::prefer(&mut all, |(_, reminder)| reminder.satellite.as_deref() == context.caller().satellite());
    let timer = |(_, reminder): &(usize, schedule::reminder::Reminder)| {
        let due = reminder.due(chrono_tz::UTC).ok()?.to_utc();
        Some(Timer { id: reminder.id(), label: reminder.timer.clone()?, due })
    };
    Ok(all.iter().filter_map(timer).collect())
}

/// Runs a command and returns its JSON. In a dry run it is only checked.
fn run(words: &[String], context: &mut Context) -> Result<Value> {
    let command = context.tools.parse_nested(words)?;
    if context.options.mode != Mode::Send {
        return command.validate_job(context.now_in(chrono_tz::UTC), context).map(|()| Value::Null);
    }
    let report = command.run_within(&context.options.consent.clone(), context).value?;
    Ok(serde_json::from_str(&report.json(false)?).unwrap_or_default())
}

/// "1 hour and 30 minutes".
fn length(seconds: u64) -> String {
    let parts = [(seconds / 3600, "hour"), (seconds / 60 % 60, "minute"), (seconds % 60, "second")];
    let parts = parts.into_iter().filter(|(number, unit)| *number > 0 || seconds == 0 && *unit == "second");
    parts.map(|(number, unit)| count(number as usize, unit)).collect::<Vec<_>>().join(" and ")
}
