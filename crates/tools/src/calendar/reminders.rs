use chrono::{DateTime, Utc};
use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;

use super::reminder::{Row, Status, file, zone_for};

/// List the reminders that are still to come, and those that failed
#[derive(Args)]
pub(super) struct Reminders {
    /// Also those that were delivered in the last day
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Listing {
    rows: Vec<Row>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Reminders {
    const NAME: &str = "reminders";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let (reminders, errors) = file(context).read()?.all();
        let zone = zone_for(reminders.iter().map(|(_, reminder)| reminder), context);
        let wanted = reminders
            .iter()
            .map(|(_, reminder)| reminder)
            .filter(|reminder| self.all || !reminder.fired || reminder.error.is_some());
        let mut rows: Vec<_> = wanted.map(|reminder| Row::of(reminder, zone)).collect();
        rows.sort_by_key(|row| row.due_at);
        context.note_all(errors.into_iter().map(|error| error.message));
        if rows.iter().any(|row| row.status == Status::Pending) {
            server::daemon::note_if_not_running(context);
        }
        Ok(Listing { rows, now: context.env.now() })
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        Table::new(["Id", "Due", "Reminder", "Repeats", "Status"], self.rows.iter().map(Row::cells))
            .listing()
            .or_say("there are no reminders")
            .into()
    }

    fn spoken(&self) -> Option<Vec<String>> {
        let phrase = |row: &Row| Some(format!("{}, {}", row.message, row.due_at?.spoken(self.now)));
        (!self.rows.is_empty()).then(|| self.rows.iter().filter_map(phrase).collect())
    }
}
