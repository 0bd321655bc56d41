use chrono::{DateTime, FixedOffset};
use chrono_tz::Tz;
use clap::Args;
use kit::Result;
use output::{Cell, Report, Table, View};
use schedule::recurrence::Recurrence;
use serde::Serialize;

use command::time::{Timestamp, past};
use command::timing;
use command::{Command, Context, Effect, ZoneOption};

/// Show the exact time that a phrase such as "tomorrow 9am" means
#[derive(Args)]
pub(super) struct When {
    /// Such as "in 30 minutes", "at 5pm" or "tomorrow 9am"
    #[arg(required = true)]
    text: Vec<String>,
    /// Read it as if said at this RFC 3339 time
    #[arg(long, value_name = "TIME")]
    now: Option<DateTime<FixedOffset>>,
    /// Find the most recent matching time instead of the next one
    #[arg(long)]
    past: bool,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Moment {
    at: Timestamp,
    tz: Tz,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<String>,
}

impl Command for When {
    const NAME: &str = "when";
    const EFFECT: Effect = Effect::Reads;
    type Output = Moment;

    fn run(self, context: &mut Context) -> Result<Moment> {
        let text = self.text.join(" ");
        let tz = self.zone.resolve_for(&text, context)?;
        let now = self.now.map_or(context.now_in(tz), |now| now.with_timezone(&tz));
        let when = if self.past { Recurrence::once(past(&text, now)?) } else { timing::spoken(&text, now, context)? };
        Ok(match when {
            Recurrence::Once { at } => Moment { at: Timestamp::new(at, tz), tz, repeat: None },
            repeat => Moment { at: Timestamp(timing::first_run(&repeat, now)?), tz, repeat: Some(repeat.to_string()) },
        })
    }
}

impl Report for Moment {
    fn view(&self) -> View {
        let (at, zone) = (self.at.cell(), Cell::from(self.tz.name()));
        match &self.repeat {
            Some(repeat) => Table::new(["First", "Zone", "Repeats"], [[at, zone, repeat.into()]]).into(),
            None => Table::new(["When", "Zone"], [[at, zone]]).into(),
        }
    }
}
