//! Taking edits back.

use command::Context;
use hass::edit::{Changes, Record};
use hass::write::Mode;
use kit::{Kind, Result};
use output::Report;

use super::making::{address, make};
use super::own_files::own_files;
use super::report::Edited;

/// The changes that take a recorded edit back. Failing with [`Kind::Failed`] means that it cannot be.
fn plan(context: &mut Context, record: &Record) -> Result<Changes> {
    let settings = context.settings()?.clone();
    context.with_facts(|facts| editing::undo::plan(facts, record, |entity| own_files(&settings, entity)))
}

/// Takes a recorded edit back. `run` is marked as undone if that works. The inner error says why it never can.
pub(crate) fn undo(context: &mut Context, record: &Record, run: Option<&str>) -> Result<Result<Edited>> {
    context.with_facts(|facts| facts.require_admin("undoing an edit"))?;
    let (changes, journal) = (plan(context, record), context.house()?.log().journal.clone());
    let nothing = |why: &str| Kind::Failed.error(format!("\"{}\" was not undone: {why}", record.changes.summary));
    let outcome = match changes {
        Ok(changes) if changes.is_empty() => Err(nothing("all is as it was before")),
        Ok(changes) => Ok(make(context, &changes, run)?),
        Err(error) if matches!(error.kind, Kind::Failed | Kind::Usage) => return Ok(Err(nothing(&error.message))),
        Err(error) => return Err(error),
    };
    if context.options.mode == Mode::Send && !record.is_finished && outcome.as_ref().map_or(true, Edited::is_done) {
        journal.close(record)?;
    }
    // The settings may have followed a rename.
    context.reload();
    Ok(outcome)
}

/// The edit of several steps that was cut short in this house, if there is one.
pub(crate) fn interrupted(context: &mut Context) -> Result<Option<Record>> {
    let house = address(context)?;
    context.house()?.log().journal.interrupted(&house)
}

/// Takes back an edit that was cut short, so that the next one begins with a house that is whole.
pub(crate) fn take_back_interrupted(context: &mut Context) -> Result<()> {
    let Some(record) = interrupted(context)? else { return Ok(()) };
    let summary = &record.changes.summary;
    if context.options.mode != Mode::Send {
        context.note(format!("an earlier edit was cut short, and would be taken back first: {summary}"));
        return Ok(());
    }
    let about = |error: kit::Error| error.about("an earlier edit was cut short, and has to be taken back first");
    match undo(context, &record, Some(&record.run)).map_err(about)? {
        Ok(edited) => edited.failure().map_or(Ok(()), |error| Err(about(error)))?,
        Err(error) if interrupted(context)?.is_some() => return Err(about(error)),
        Err(_) => {}
    }
    context.note(format!("an earlier edit was cut short, and has been taken back: {summary}"));
    Ok(())
}
