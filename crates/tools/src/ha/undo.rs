use clap::Args;
use kit::Result;

use super::view::Results;
use crate::{Command, Context, Effect};

/// Put back what the last write or routine changed; again, the one before
#[derive(Args)]
pub(super) struct Undo {}

impl Command for Undo {
    const NAME: &str = "undo";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let run = context.house()?.last_run()?;
        context.act(|facts| run.undo(facts)).map(Results)
    }
}
