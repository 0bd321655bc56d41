//! The documents that edits have replaced, which `undo` needs.
//!
//! They may hold codes, so they are kept apart from the action log, whose lines only name a record.

use std::fs::File;
use std::path::{Path, PathBuf};

use kit::{Kind, Result, store};
use serde::{Deserialize, Serialize};

use super::changes::Changes;

/// How many records are kept.
const KEPT: usize = 500;

/// One edit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    /// Its id, which sorts by time.
    pub id: String,
    /// The address of the house.
    pub house: String,
    /// The run that made it.
    pub run: String,
    /// What was to be changed.
    pub changes: Changes,
    /// Whether it was seen to its end. If not, any part of it may have been made.
    pub is_finished: bool,
}

/// The folder of the records.
#[derive(Debug, Clone)]
pub struct Journal {
    folder: PathBuf,
}

impl Journal {
    /// The journal in a data folder.
    pub fn new(data: &Path) -> Self {
        Self { folder: data.join("edits") }
    }

    /// The record with this id.
    pub fn record(&self, id: &str) -> Result<Record> {
        let gone = || Kind::Failed.error(format!("only the last {KEPT} edits can be undone, and this one is older"));
        store::read(&self.path(id))?.ok_or_else(gone)
    }

    /// The edit of several steps that was cut short in this house, if there is one.
    pub fn interrupted(&self, house: &str) -> Result<Option<Record>> {
        let Some(id) = store::read::<String>(&self.marker(house))? else { return Ok(None) };
        // An edit that holds the lock is still at work.
        if store::try_lock(&self.marker(house))?.is_none() {
            return Ok(None);
        }
        Ok(store::read::<Record>(&self.path(&id))?.filter(|record| !record.is_finished))
    }

    /// Records that an interrupted edit has left nothing behind.
    pub fn close(&self, record: &Record) -> Result<()> {
        let changes = Changes { summary: record.changes.summary.clone(), ..Changes::default() };
        self.finish(&Record { changes, ..record.clone() })
    }

    /// Stores a record before its first write leaves. No other edit of that house begins until the file is dropped.
    pub(crate) fn begin(&self, record: &Record) -> Result<File> {
        let lock = store::lock(&self.marker(&record.house))?;
        store::write(&self.path(&record.id), record)?;
        // The undo of an interrupted edit leaves the marker where it is, so that it can be tried again.
        if record.changes.has_several_steps() && !self.is_marked(&record.house)? {
            store::write(&self.marker(&record.house), &record.id)?;
        }
        let all = store::list(&self.folder.join("records"))?;
        for old in &all[..all.len().saturating_sub(KEPT)] {
            store::remove(old)?;
        }
        Ok(lock)
    }

    /// Stores a record as finished.
    pub(crate) fn finish(&self, record: &Record) -> Result<()> {
        store::write(&self.path(&record.id), &Record { is_finished: true, ..record.clone() })
    }

    fn is_marked(&self, house: &str) -> Result<bool> {
        let Some(id) = store::read::<String>(&self.marker(house))? else { return Ok(false) };
        Ok(store::read::<Record>(&self.path(&id))?.is_some_and(|record| !record.is_finished))
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join("records").join(format!("{}.json", id.replace(['/', '.'], "")))
    }

    /// The file that names the latest edit of several steps in a house.
    fn marker(&self, house: &str) -> PathBuf {
        self.folder.join(format!("latest-{}.json", super::changes::digest(house.into())))
    }
}
