//! Planning to give an entity a new id, together with everything that names it.

use std::path::PathBuf;

use hass::edit::{Changes, Document, Edit, Item, Rename, ids};
use hass::{Facts, id};
use kit::text::count;
use kit::{Kind, Result};
use serde_json::Value;

use crate::references::{self, Reference, Rewrite};

/// Our own files that name an entity.
#[derive(Debug, Clone, Default)]
pub struct OwnFiles {
    /// Settings files.
    pub settings: Vec<PathBuf>,
    /// Routines, and the file of jobs.
    pub stores: Vec<PathBuf>,
}

/// The id that `text` asks for. The domain may be left out.
pub fn new_id(from: &str, text: &str) -> Result<String> {
    let domain = id::domain(from);
    let whole = if text.contains('.') { text.to_owned() } else { format!("{domain}.{text}") };
    let Some(to) = id::normalise(&whole).filter(|id| !id.contains("__")) else {
        let hint = format!("to change only what it is called, run: ha-ctl edit {from} name=...");
        return Err(Kind::Usage.error(format!("{text:?} is not an entity id such as {domain}.new_name")).hint(hint));
    };
    if id::domain(&to) != domain {
        return Err(Kind::Usage.error(format!("{from} can only get another id in the domain {domain}")));
    }
    Ok(to)
}

/// Plans the rename. It fails, naming them, if some references cannot be rewritten.
pub fn plan(facts: &Facts, from: &str, to: &str, own_files: &OwnFiles) -> Result<Changes> {
    let (entry, is_taken) = (facts.entry(from), facts.state(to).is_some() | facts.entry(to).is_some());
    let references = references::find(facts, from)?;
    facts.complete()?;
    let entry = entry.ok_or_else(|| crate::registry::not_in_registry(from))?;
    if is_taken {
        return Err(Kind::Usage.error(format!("the id {to} is taken")).hint(format!("ha-ctl state {to}")));
    }

    let (mut edits, mut stuck) = (Vec::new(), Vec::new());
    for reference in &references {
        match rewritten(facts, reference, from, to)? {
            Ok(edit) => edits.extend(edit.filter(|edit| edits.iter().all(|other: &Edit| other.item != edit.item))),
            Err(why) => stuck.push(format!("{} ({why})", reference.id)),
        }
    }
    if !stuck.is_empty() {
        return Err(Kind::Failed
            .error(format!("{from} is named by what cannot be rewritten: {}. Nothing was changed", stuck.join("; ")))
            .hint(format!("write {to} there by hand and reload it, then run this command again")));
    }
    let OwnFiles { settings, stores } = own_files.clone();
    Ok(Changes {
        summary: format!("rename {from} to {to}, and rewrite {}", count(edits.len(), "reference")),
        rename: Some(Rename { registry_id: entry.id.clone(), from: from.into(), to: to.into(), settings, stores }),
        edits,
        ..Changes::default()
    })
}

/// The edit that a reference needs, if any, or why there can be none.
fn rewritten(facts: &Facts, reference: &Reference, from: &str, to: &str) -> Result<Result<Option<Edit>, String>> {
    let item = match &reference.rewrite {
        Rewrite::Follows => return Ok(Ok(None)),
        Rewrite::Impossible(why) => return Ok(Err((*why).to_owned())),
        Rewrite::Edit(item) => item,
    };
    let mut before = match facts.document(item)? {
        Document::Present(document) => document,
        Document::Absent => return Ok(Err("it is in a package or another file that the API cannot edit".into())),
        unreadable => return Ok(Err(unreadable.readable(item).err().map(|error| error.message).unwrap_or_default())),
    };
    if let (Item::Energy, Value::Object(lists)) = (item, &mut before) {
        lists.retain(|_, list| ids::is_named_in(list, from));
    }
    let after = ids::replaced(&before, from, to);
    if let Some((domain, _)) = item.in_file()
        && facts.expanded(domain, &after).is_ok_and(|whole| ids::is_named_in(&whole, from))
    {
        return Ok(Err("its blueprint names the entity itself".into()));
    }
    if after == before && matches!(item, Item::HelperOptions(_)) {
        return Ok(Err("its options do not offer the entity".into()));
    }
    let subject = if id::normalise(&reference.id).is_some() {
        reference.id.clone()
    } else {
        format!("dashboard {}", reference.id)
    };
    Ok(Ok((after != before).then(|| Edit { item: item.clone(), subject, before: Some(before), after: Some(after) })))
}
