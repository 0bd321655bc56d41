//! Finding a stored reminder, and showing it.

use chrono_tz::Tz;
use command::time::Timestamp;
use command::{Context, ZoneOption};
use kit::{Kind, Result};
use language::names::{closest, fold};
use output::{Cell, Report, Tone, View, word};
use schedule::entries::{Entries, EntryFile};
use schedule::recurrence::Recurrence;
use schedule::reminder::Reminder;
use serde::Serialize;

/// The reminder with this id, or with just this text.
pub(super) fn find(entries: &Entries<Reminder>, text: &str) -> Result<(usize, Reminder)> {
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

pub(super) fn file(context: &Context) -> EntryFile<Reminder> {
    EntryFile::in_folder(&context.env.data_dir())
}

#[derive(Serialize)]
pub(super) struct Row {
    id: String,
    pub message: String,
    /// `None` if the stored time cannot be read.
    pub due_at: Option<Timestamp>,
    pub tz: Tz,
    repeat: Option<String>,
    pub status: Status,
    late: bool,
    pub error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Pending,
    Retrying,
    Failed,
    Delivered,
    Cancelled,
    /// Its stored time cannot be read, so it is never delivered.
    Invalid,
}

impl Row {
    pub fn cancelled(self) -> Self {
        Self { status: Status::Cancelled, ..self }
    }

    pub fn of(reminder: &Reminder, zone: Tz) -> Self {
        let due = reminder.due(zone);
        let status = match reminder {
            _ if due.is_err() => Status::Invalid,
            _ if reminder.fired && reminder.error.is_some() => Status::Failed,
            _ if reminder.fired => Status::Delivered,
            _ if reminder.is_retried() => Status::Retrying,
            _ if reminder.failed => Status::Failed,
            _ => Status::Pending,
        };
        let (repeat, late) = (reminder.repeat.as_ref().map(Recurrence::to_string), reminder.late);
        let lead =
            if reminder.failed || reminder.is_retried() { "" } else { "left as a notification, as speech failed: " };
        let error = reminder.error.as_ref().map(|error| format!("{lead}{error}"));
        Self {
            id: reminder.id(),
            message: reminder.message.clone(),
            due_at: due.as_ref().ok().copied().map(Timestamp),
            tz: reminder.tz.unwrap_or(zone),
            repeat,
            status,
            late,
            error: due.err().map(|error| error.message).or(error),
        }
    }

    pub fn cells(&self) -> [Cell; 5] {
        let status = [
            Some(word(self.status)),
            (self.late && self.status == Status::Delivered).then(|| "late".into()),
            self.error.clone(),
        ];
        let status = Cell::from(status.into_iter().flatten().collect::<Vec<_>>().join(", "));
        let status = match self.status {
            Status::Pending if self.error.is_none() => status.for_people(""),
            Status::Retrying | Status::Failed | Status::Invalid => status.tone(Tone::Bad),
            _ => status,
        };
        [
            Cell::from(&self.id),
            self.due_at.map(Timestamp::cell).unwrap_or_default(),
            Cell::from(&self.message),
            self.repeat.as_deref().unwrap_or_default().into(),
            status,
        ]
    }
}

impl Report for Row {
    fn view(&self) -> View {
        let (when, repeat) = (
            self.due_at.map_or_else(|| "an invalid time".into(), Timestamp::spelt_out),
            self.repeat.as_ref().map(|repeat| format!(", then {repeat}")).unwrap_or_default(),
        );
        let verb = if self.status == Status::Cancelled { "is cancelled; it was for" } else { "is set for" };
        View::Text(format!(
            "Reminder {} {verb} {when} ({}){repeat}: {}",
            self.id,
            self.tz,
            kit::text::printable(&self.message)
        ))
    }
}

/// The zone to show reminders in. Ours store their own, so it is looked up only if another program wrote one.
pub(super) fn zone_for<'a>(mut reminders: impl Iterator<Item = &'a Reminder>, context: &mut Context) -> Tz {
    if reminders.any(|reminder| reminder.tz.is_none()) { ZoneOption::default().for_showing(context) } else { Tz::UTC }
}
