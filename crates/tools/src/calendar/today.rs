use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::agenda::Agenda;
use super::agenda::Scope;
use super::agenda::days;

/// Show today's events, from every calendar
#[derive(Args)]
pub(super) struct Today {
    #[command(flatten)]
    scope: Scope,
}

impl Command for Today {
    const NAME: &str = "today";
    const EFFECT: Effect = Effect::Reads;
    type Output = Agenda;

    fn run(self, context: &mut Context) -> Result<Agenda> {
        self.scope.agenda(context, |now| days(now.date_naive(), now.date_naive(), now.timezone()))
    }
}
