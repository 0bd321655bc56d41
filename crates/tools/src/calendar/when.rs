use chrono::{DateTime, FixedOffset, Utc};
use chrono_tz::Tz;
use clap::Args;
use kit::Result;
use kit::output::{Cell, Report, Table, View};
use schedule::when::{self, Outlook};
use serde::Serialize;

use crate::time::Stamp;
use crate::{Command, Context, Effect, ZoneOption};

/// Show the moment that a spoken time means
#[derive(Args)]
pub(super) struct When {
    /// Such as "in 30 minutes", "at 5pm" or "tomorrow 9am"
    #[arg(required = true)]
    text: Vec<String>,
    /// Read it as if said at this RFC 3339 time
    #[arg(long, value_name = "TIME")]
    now: Option<DateTime<FixedOffset>>,
    /// Look back, as --since does
    #[arg(long)]
    past: bool,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Moment {
    at: Stamp,
    tz: Tz,
}

impl Command for When {
    const NAME: &str = "when";
    const EFFECT: Effect = Effect::Reads;
    type Output = Moment;

    fn run(self, context: &mut Context) -> Result<Moment> {
        let text = self.text.join(" ");
        let tz = self.zone.resolve_for(&text, context)?;
        let now = self.now.map_or_else(Utc::now, |now| now.to_utc()).with_timezone(&tz);
        Ok(Moment {
            at: Stamp(when::parse(&text, now, if self.past { Outlook::Back } else { Outlook::Ahead })?.at),
            tz,
        })
    }
}

impl Report for Moment {
    fn view(&self) -> View {
        Table::new(["When", "Zone"], [[self.at.cell(), Cell::from(self.tz.name())]]).into()
    }
}
