use chrono::Days;
use clap::Args;
use command::{Command, Context, Effect};
use hass::calendar::Period;
use kit::Result;

use super::agenda::Agenda;
use super::agenda::Scope;
use super::agenda::start_of;

/// Show upcoming events
#[derive(Args)]
pub(super) struct Upcoming {
    /// How many days after today to include
    #[arg(long, default_value = "7", value_parser = clap::value_parser!(u64).range(0..=3660))]
    days: u64,
    #[command(flatten)]
    scope: Scope,
}

impl Command for Upcoming {
    const NAME: &str = "upcoming";
    const EFFECT: Effect = Effect::Reads;
    type Output = Agenda;

    fn run(self, context: &mut Context) -> Result<Agenda> {
        self.scope
            .agenda(context, |now| Period(now, start_of(now.date_naive() + Days::new(self.days + 1), now.timezone())))
    }
}
