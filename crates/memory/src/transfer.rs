//! Memories as JSON Lines, in and out.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use characters::CharacterId;
use kit::{Kind, Result, store};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::audience::is_everyday;
use crate::item::checked;
use crate::memory_file::{self, MemoryFile};
use crate::record::Record;
use crate::source::{Source, SourceItems};
use crate::{MemoryStore, Scope};

/// One line: a memory as it is stored, and whose it is, so that a personal one stays personal.
#[derive(Debug, Serialize)]
pub struct Line(Record);

/// The result of an import.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    /// How many memories were stored.
    pub imported: usize,
    /// How many were there already.
    pub repeats: usize,
}

impl MemoryStore {
    /// The memories of one scope or both, with all their fields. A remark says what is left out.
    pub fn export(&mut self, scope: Option<Scope>) -> Result<Vec<Line>> {
        self.audience.require_local("an export is")?;
        let mut lines = Vec::new();
        for memory_file in self.memory_files(scope) {
            let owner = (memory_file.scope == Scope::Personal).then_some(&self.character);
            for mut record in memory_file.records()? {
                record.set("type", Some(memory_file.scope.as_str()));
                record.set("character_id", owner.map(CharacterId::as_str));
                record.unfold();
                lines.push(Line(record));
            }
        }
        if scope != Some(Scope::General) {
            let own = self.memory_file(Scope::Personal).path;
            let files = store::list(store::folder_of(&own))?;
            let others = files.iter().filter(|path| **path != own);
            let others: Vec<_> = others.filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".json")).collect();
            if !others.is_empty() {
                let others = others.join(", ");
                self.remarks
                    .push(format!("left out: the personal memories of {others}; export each with --character-id"));
            }
        }
        let workspace = self.workspace();
        let notes = workspace.files(&mut self.remarks).len();
        if scope.is_none() && notes > 0 {
            let (notes, folder) = (kit::text::count(notes, "note"), workspace.folder.display());
            self.remarks.push(format!("left out: {notes}; copy {folder} and any `folders` under [memory]"));
        }
        Ok(lines)
    }

    /// Stores and indexes the memories in `text`, which is that of the file at `path`. If any line is bad, none is stored.
    ///
    /// With a `recipient`, every line that does not call itself general becomes a personal memory of that character.
    pub fn import(&mut self, text: &str, path: &Path, recipient: Option<&CharacterId>) -> Result<Imported> {
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let (record, scope, named) =
                parse(line).map_err(|error| error.about(format_args!("{}, line {number}", path.display())))?;
            let owner = recipient.cloned().or(named).or_else(|| scope.map(|_| self.character.clone()));
            by_owner.entry(owner.filter(|_| scope != Some(Scope::General))).or_default().push(record);
        }
        by_owner
            .keys()
            .flatten()
            .filter(|owner| Some(*owner) != recipient)
            .try_for_each(|owner| self.require_id(owner))?;
        if let Some(recipient) = recipient {
            let lines = |owner| kit::text::count(by_owner.get(&owner).map_or(0, Vec::len), "line");
            let (personal, general) = (lines(Some(recipient.clone())), lines(None));
            self.remarks
                .push(format!("{personal} for {recipient} alone; {general} marked general, for every character"));
        }
        let (mut tally, mut filled) = (Imported::default(), Vec::new());
        for (owner, new) in by_owner {
            let personal = |owner| MemoryFile::new(self.settings.env(), Scope::Personal, &owner);
            let (memory_file, offered) = (owner.map_or_else(|| self.memory_file(Scope::General), personal), new.len());
            let records = memory_file.change(|records| {
                let guarded = new.iter().filter(|record| !is_everyday(record.category.as_deref()));
                let guarded = guarded.map(|record| (record.content.clone(), record.category.clone())).collect();
                let stored = memory_file::append(records, new, self.settings.env().now());
                tally.imported += stored;
                tally.repeats += offered - stored;
                Ok(guard(records, &guarded) || stored > 0)
            })?;
            filled.push((SourceItems::new(memory_file.to_items(records)), Source::Memories(memory_file)));
        }
        self.prepare(filled);
        Ok(tally)
    }
}

/// Gives each duplicate its imported private category, and returns whether any changed. No memory becomes less private.
fn guard(records: &mut [Record], categories: &HashMap<String, Option<String>>) -> bool {
    let mut changed = false;
    for record in records.iter_mut().filter(|record| is_everyday(record.category.as_deref())) {
        if let Some(category) = categories.get(record.content.trim()) {
            (record.category, changed) = (category.clone(), true);
        }
    }
    changed
}

/// A line's memory, and the scope and the character that it names.
fn parse(text: &str) -> Result<(Record, Option<Scope>, Option<CharacterId>)> {
    let mut record: Record = from_json(text)?;
    record.content = checked(&record.content)?.into();
    let scope = record.field("type").map(from_json).transpose()?;
    let owner = record.field("character_id").map(from_json).transpose()?;
    if scope == Some(Scope::General) && owner.is_some() {
        return Err(Kind::Usage
            .error("a general memory has no character_id")
            .hint("nothing was imported; remove one of the two"));
    }
    record.set("type", None);
    record.set("character_id", None);
    Ok((record, scope, owner))
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let problem = error.to_string();
        Kind::Usage
            .error(problem.split(" at line ").next().unwrap_or_default())
            .hint(r#"nothing was imported; each line is one object such as {"content": "The bins go out on Monday"}"#)
    })
}
