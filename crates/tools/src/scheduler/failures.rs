use chrono_tz::Tz;
use clap::Args;
use command::time::Timestamp;
use command::{Command, Context, Effect, ZoneOption};
use kit::Result;
use output::{Cell, Report, Table, Tone, View, word};
use schedule::failure::{Failure, FailureLog, FailureSource};
use serde::Serialize;

/// Show the jobs, detached routines and reminders that have failed, until they are dismissed
#[derive(Args)]
pub(super) struct List {
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    kind: FailureSource,
    id: String,
    name: String,
    time: Timestamp,
    count: usize,
    reason: String,
    /// When the owner was last notified.
    notified: Option<Timestamp>,
}

impl Row {
    fn of(failure: Failure, zone: Tz) -> Self {
        let Failure { kind, id, name, reason, time, count, notified_at, .. } = failure;
        let notified = notified_at.map(|time| Timestamp::new(time, zone));
        Self { kind, id, name, time: Timestamp::new(time, zone), count, reason, notified }
    }
}

impl Command for List {
    const NAME: &str = "failures";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[command::Trait] = &[command::Trait::ShowsWholeHouse];
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let failures = FailureLog::in_folder(&context.env.data_dir()).list()?;
        let zone = if failures.is_empty() { Tz::UTC } else { self.zone.for_showing(context) };
        Ok(Listing(failures.into_iter().map(|failure| Row::of(failure, zone)).collect()))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            [
                row.time.cell(),
                Cell::from(word(row.kind)),
                Cell::from(&row.id),
                Cell::from(&row.name),
                Cell::from(row.count.to_string()),
                Cell::from(&row.reason).tone(Tone::Bad),
            ]
        };
        Table::new(["Last", "Kind", "Id", "What", "Times", "Reason"], self.0.iter().map(cells))
            .listing()
            .or_say("nothing has failed")
            .into()
    }
}
