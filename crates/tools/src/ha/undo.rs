use std::cell::Cell;

use clap::Args;
use hass::write::Mode;
use kit::{Kind, Result};

use command::view::Results;
use command::{Command, Context, Effect, Trait};

/// Undo the last write or routine. Repeat it to go further back
#[derive(Args)]
pub(super) struct Undo {}

impl Command for Undo {
    const NAME: &str = "undo";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::TargetMayChange];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let requester = context.caller().into();
        let run = context.house()?.last_run(&requester)?;
        let is_spent = Cell::new(false);
        let acted = context.act(|facts| {
            let intent = run.undo(facts);
            is_spent.set(intent.is_err());
            intent
        });
        match acted {
            Err(error) if is_spent.get() && error.kind == Kind::Failed && context.options.mode == Mode::Send => {
                let command = kit::text::command_line(&context.options.command);
                context.house()?.mark_as_undone(&run, command)?;
                Err(error
                    .hint("run `ha-ctl undo` again to undo the write before this one; `ha-ctl log` lists the writes"))
            }
            acted => acted.map(Results),
        }
    }
}
