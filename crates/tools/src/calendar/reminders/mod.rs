//! Reminders, and how they are shown.

mod add;
mod list;
mod manage;

pub(super) use add::Remind;
use chrono_tz::Tz;
pub(super) use list::Reminders;
pub(super) use manage::{CancelReminder, Snooze};
use output::{Cell, Report, Tone, View};
use schedule::entries::EntryFile;
use schedule::recurrence::Recurrence;
use schedule::reminder::Reminder;
use serde::Serialize;

use command::time::Timestamp;
use command::{Context, ZoneOption};
use output::word;

fn file(context: &Context) -> EntryFile<Reminder> {
    EntryFile::in_folder(&context.env.data_dir())
}

#[derive(Serialize)]
pub(super) struct Row {
    id: String,
    message: String,
    /// `None` if the stored time cannot be read.
    due_at: Option<Timestamp>,
    tz: Tz,
    repeat: Option<String>,
    status: Status,
    late: bool,
    error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Retrying,
    Failed,
    Delivered,
    Cancelled,
    /// Its stored time cannot be read, so it is never delivered.
    Invalid,
}

impl Row {
    fn of(reminder: &Reminder, zone: Tz) -> Self {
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

    fn cells(&self) -> [Cell; 5] {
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

/// Ours name their zone, so it is found out only for another program's.
fn zone_for<'a>(mut reminders: impl Iterator<Item = &'a Reminder>, context: &mut Context) -> Tz {
    if reminders.any(|reminder| reminder.tz.is_none()) { ZoneOption::default().for_showing(context) } else { Tz::UTC }
}
