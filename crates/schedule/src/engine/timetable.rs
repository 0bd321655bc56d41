//! When each entry of a file next needs attention. It is all that an idle engine keeps in memory.

use std::collections::HashMap;
use std::path::Path;

use chrono::{DateTime, Utc};
use kit::{Error, Result};

use super::limits::RECHECK_DELAY;
use crate::entries::{Entries, EntryFile, StoredEntry};
use crate::hash_of;

pub(super) struct Timetable<T> {
    pub file: EntryFile<T>,
    version: Option<u64>,
    /// By the hash of an entry's text, so that only new and changed entries are parsed.
    wakes: HashMap<u64, Option<DateTime<Utc>>>,
    earliest: Option<DateTime<Utc>>,
}

/// What to do with an entry that was due.
pub(super) enum NextStep {
    /// If its text stays the same, it is looked at again then, or never.
    Wake(Option<DateTime<Utc>>),
    /// It stays due, and keeps its place among the others.
    Wait,
    Remove,
}

impl<T: StoredEntry> Timetable<T> {
    pub fn new(data: &Path) -> Self {
        Self { file: EntryFile::in_folder(data), version: None, wakes: HashMap::new(), earliest: None }
    }

    pub fn earliest(&self) -> Option<DateTime<Utc>> {
        self.earliest
    }

    /// Reads the file again if it has changed. Returns the errors of the entries that are new and unreadable.
    pub fn refresh(&mut self, wake: impl Fn(&T) -> Result<Option<DateTime<Utc>>>) -> Result<Vec<Error>> {
        let version = self.file.version();
        if version == self.version {
            return Ok(Vec::new());
        }
        // While the file cannot be read, nothing is due and it is tried at every turn.
        let known = std::mem::take(&mut self.wakes);
        (self.earliest, self.version) = (None, Some(0));
        let (entries, mut errors) = (self.file.read()?, Vec::new());
        self.version = version;
        for (at, text) in entries.texts() {
            let (hash, work_out) = (hash_of(text), || entries.get(at).and_then(|entry| wake(&entry)));
            self.wakes.insert(
                hash,
                known.get(&hash).copied().unwrap_or_else(|| work_out().map_err(|error| errors.push(error)).ok()?),
            );
        }
        self.earliest = self.wakes.values().flatten().min().copied();
        Ok(errors)
    }

    /// Has every entry's time worked out afresh.
    pub fn forget(&mut self) {
        self.version = Some(0);
        self.wakes.clear();
    }

    /// Hands the entries that are due to `process_due`, under the entry file's lock and as they are in the file now. It
    /// says what is to become of each.
    pub fn process_due(
        &mut self,
        now: DateTime<Utc>,
        mut process_due: impl FnMut(&mut Entries<T>, usize) -> Result<NextStep>,
    ) -> Result<()> {
        if self.earliest.is_none_or(|earliest| earliest > now) {
            return Ok(());
        }
        let is_due = |wake: &Option<DateTime<Utc>>| wake.is_some_and(|wake| wake <= now);
        let processed = self.file.update(|entries| {
            let hashes = entries.texts().map(|(at, text)| (at, hash_of(text)));
            let mut due: Vec<_> = hashes
                .filter_map(|(at, hash)| Some((self.wakes.get(&hash).copied().filter(is_due)?, at, hash)))
                .collect();
            due.sort_unstable();
            let (mut processed, mut spent) = (Vec::new(), Vec::new());
            for (time, at, hash) in due {
                match process_due(entries, at)? {
                    NextStep::Wake(later) => processed.push((hash, later)),
                    NextStep::Wait => processed.push((hash, time)),
                    NextStep::Remove => spent.push(at),
                }
            }
            spent.sort_unstable();
            entries.remove(&spent);
            Ok(processed)
        });
        // What could not be attended to, as on a full disk, is tried again.
        self.wakes.values_mut().filter(|wake| is_due(wake)).for_each(|wake| *wake = Some(now + RECHECK_DELAY));
        let outcome = processed.map(|processed| self.wakes.extend(processed));
        self.earliest = self.wakes.values().flatten().min().copied();
        outcome
    }
}
