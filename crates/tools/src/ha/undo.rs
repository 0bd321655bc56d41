use std::cell::Cell;

use clap::Args;
use hass::write::Mode;
use kit::{Error, Kind, Result};

use command::view::Results;
use command::{Command, Context, Effect, Trait};

use crate::edits::{self, Edited};

/// Undo the last write, edit or routine. Repeat it to go further back
#[derive(Args)]
pub(super) struct Undo {}

impl Command for Undo {
    const NAME: &str = "undo";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::TargetMayChange];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        let requester = context.caller().into();
        let run = context.house()?.last_run(&requester)?;
        let name = run.name().to_owned();
        let (records, other_writes) = run.without_edits();
        for (number, id) in (1..).zip(&records) {
            let is_last = number == records.len() && other_writes.is_none();
            let undone = match context.house()?.log().journal.record(id) {
                Ok(record) => edits::undo(context, &record, is_last.then_some(&name))?,
                Err(error) => Err(error),
            };
            match undone {
                Ok(edited) if is_last || edited.results.0.failure().is_some() => return Ok(edited),
                Ok(_) => {}
                Err(error) if is_last => return Err(pass_over(context, &name, error)?),
                Err(error) => context.note(error.message),
            }
        }

        let run = other_writes.ok_or_else(|| Kind::NotFound.error("there is nothing to undo"))?;
        let is_spent = Cell::new(false);
        let acted = context.act(|facts| {
            let intent = run.undo(facts);
            is_spent.set(intent.is_err());
            intent
        });
        match acted {
            Err(error) if is_spent.get() && error.kind == Kind::Failed => Err(pass_over(context, &name, error)?),
            acted => Ok(Edited { results: Results(acted?), diff: None }),
        }
    }
}

/// Marks a run that cannot be undone, so that the next `undo` reaches the one before. Returns the error to end with.
fn pass_over(context: &mut Context, run: &str, error: Error) -> Result<Error> {
    if context.options.mode != Mode::Send {
        return Ok(error);
    }
    let command = kit::text::command_line(&context.options.command);
    context.house()?.mark_as_undone(run, command)?;
    Ok(error.hint("run `ha-ctl undo` again to undo the write before this one; `ha-ctl log` lists the writes"))
}
