//! Planning to take an edit back.

use hass::Facts;
use hass::edit::{Changes, Record};
use kit::text::some_of;
use kit::{Kind, Result};

use crate::rename::{self, OwnFiles};

/// The changes that take back what is left of `record`; none if all is as it was before.
/// `own_files` gives our files that name an entity.
pub fn plan(facts: &Facts, record: &Record, own_files: impl Fn(&str) -> Result<OwnFiles>) -> Result<Changes> {
    facts.require_admin("undoing an edit")?;
    let mut inverse = record.changes.inverse();
    if let Some(back) = inverse.rename.as_ref().filter(|_| record.is_finished) {
        if facts.entry(&back.from).is_none_or(|entry| entry.id != back.registry_id) {
            return Err(Kind::Failed.error(format!("{} has been renamed or removed since", back.from)));
        }
        // Whatever has come to name the new id since then has to follow too.
        let changes = rename::plan(facts, &back.from, &back.to, &own_files(&back.from)?)?;
        return Ok(Changes { summary: inverse.summary, is_undo: true, ..changes });
    }

    let mut changed_since = Vec::new();
    for edit in std::mem::take(&mut inverse.edits) {
        let current = facts.document(&edit.item)?.readable(&edit.item);
        match current {
            Err(_) if facts.complete().is_err() => {}
            Err(error) => return Err(error),
            Ok(current) if edit.item.is_as(current.as_ref(), edit.after.as_ref()) => {}
            Ok(current) if edit.item.is_as(current.as_ref(), edit.before.as_ref()) => inverse.edits.push(edit),
            Ok(_) => changed_since.push(edit.subject),
        }
    }
    // Of an edit that was cut short, as much as possible goes back.
    if record.is_finished && !changed_since.is_empty() {
        return Err(Kind::Failed.error(format!("{} has been changed since", some_of(changed_since, 6))));
    }
    Ok(inverse)
}
