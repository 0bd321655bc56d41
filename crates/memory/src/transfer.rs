//! Memories as JSON Lines, in and out.

use std::collections::BTreeMap;
use std::path::Path;

use characters::Id;
use kit::{Error, Kind, Result, store};
use serde::{Deserialize, Serialize};

use crate::item::checked;
use crate::library::Source;
use crate::shelf::{self, Record, Shelf};
use crate::{Library, Scope};

/// One line: a memory as it is stored, and whose it is, so that a personal one stays personal.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    #[serde(rename = "type", default)]
    scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    character_id: Option<Id>,
    #[serde(flatten)]
    record: Record,
}

/// What came of an import.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    /// How many memories were stored.
    pub imported: usize,
    /// How many were there already.
    pub repeats: usize,
}

impl Library {
    /// The memories of one scope or both, with all their fields.
    pub fn export(&self, scope: Option<Scope>) -> Result<Vec<Line>> {
        self.audience.require_local("an export is")?;
        let mut lines = Vec::new();
        for shelf in self.shelves(scope) {
            let owner = (shelf.scope == Scope::Personal).then_some(&self.character);
            for mut record in shelf.records()? {
                record.rest.retain(|name, _| name != "type" && name != "character_id");
                lines.push(Line { scope: shelf.scope, character_id: owner.cloned(), record });
            }
        }
        Ok(lines)
    }

    /// Stores and indexes the memories of a file. If any line is bad, none is stored.
    pub fn import(&mut self, path: &Path) -> Result<Imported> {
        let text = store::read_text(path, store::JSON_LIMIT)?;
        let text = text.ok_or_else(|| Error { kind: Kind::NotFound, ..Error::file("read", path, "no such file") })?;
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let line = parse(line).map_err(|error| error.about(format_args!("{}, line {number}", path.display())))?;
            let owner = (line.scope == Scope::Personal).then(|| line.character_id.unwrap_or(self.character.clone()));
            by_owner.entry(owner).or_default().push(line.record);
        }
        let (mut tally, mut filled) = (Imported::default(), Vec::new());
        for (owner, new) in by_owner {
            let personal = |owner| Shelf::new(self.settings.env(), Scope::Personal, &owner);
            let (shelf, offered) = (owner.map_or_else(|| self.shelf(Scope::General), personal), new.len());
            let records = shelf.change(|records| {
                let stored = shelf::append(records, new);
                tally.imported += stored;
                tally.repeats += offered - stored;
                Ok(stored > 0)
            })?;
            filled.push((shelf.to_items(records), Source::Shelf(shelf)));
        }
        self.prepare(filled);
        Ok(tally)
    }
}

fn parse(text: &str) -> Result<Line> {
    let mut line: Line = serde_json::from_str(text).map_err(|error| {
        let problem = error.to_string();
        Kind::Usage
            .error(problem.split(" at line ").next().unwrap_or_default())
            .hint(r#"nothing was imported; each line is one object such as {"content": "The bins go out on Monday"}"#)
    })?;
    line.record.content = checked(&line.record.content)?.into();
    Ok(line)
}
