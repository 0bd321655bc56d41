//! What became of each occurrence of each job.

use std::fs::File;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use kit::{Error, Result, store};
use serde::{Deserialize, Serialize};

/// Past this size the file is rotated, and the previous rotated file is dropped.
const ROTATED_AT: u64 = 8 << 20;

/// How an occurrence ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// It is running, or was cut off and no engine has started since.
    Started,
    /// Its process ended while it ran.
    Interrupted,
    /// It ran well.
    Done,
    /// It ran, and failed or was refused.
    Failed,
    /// It did not run: missed, paused, or still busy with the last.
    Skipped,
}

/// One line of the history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The job's id.
    pub job: String,
    /// Its name, or else its command line.
    pub name: String,
    /// When the occurrence was due.
    pub due: DateTime<Utc>,
    /// How it ended.
    pub status: RunStatus,
    /// Its output, its error, or why it was skipped.
    pub detail: String,
}

/// The file `job-history.jsonl`, and the older one beside it.
pub struct JobHistory(PathBuf);

impl JobHistory {
    /// The history in a data folder.
    pub fn in_folder(data: &Path) -> Self {
        Self(data.join("job-history.jsonl"))
    }

    fn older(&self) -> PathBuf {
        self.0.with_extension("old.jsonl")
    }

    /// Adds records.
    pub fn append(&self, records: &[RunRecord]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let lines = records.iter().map(|record| Ok(output::json(record, false)? + "\n")).collect::<Result<String>>()?;
        let _lock = store::lock(&self.0)?;
        let unwritable = |error| Error::file("write", &self.0, error);
        if self.0.metadata().is_ok_and(|file| file.len() > ROTATED_AT) {
            std::fs::rename(&self.0, self.older()).map_err(unwritable)?;
        }
        store::append_lines(&store::open_append(&self.0)?, &lines).map_err(unwritable)
    }

    /// The records, newest first.
    pub fn newest_first(&self) -> impl Iterator<Item = RunRecord> + use<> {
        let files = [self.0.clone(), self.older()].into_iter().filter_map(|path| File::open(path).ok());
        files.flat_map(store::newest_first)
    }
}
