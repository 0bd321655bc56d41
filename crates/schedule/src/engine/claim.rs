//! A file lock on one reminder or job. The system releases it if the process crashes.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use kit::{Error, Result, store};

pub(super) const FOLDER: &str = ".running";

/// A lock on a file in `.running/`, held until this is dropped.
pub(super) struct WorkLock {
    path: PathBuf,
    _file: File,
}

impl WorkLock {
    /// `None` if this or another engine holds it. Call it under the entry file's lock.
    pub fn take(data: &Path, key: u64) -> Result<Option<Self>> {
        // A full disk has no room for a new folder, but it does take an empty file.
        Self::at(data.join(FOLDER).join(format!("{key:016x}")))
            .or_else(|_| Self::at(data.join(format!("{FOLDER}-{key:016x}"))))
    }

    /// Leaves its empty file behind under another name, which needs no room on the disk.
    pub fn leave_at(&mut self, path: &Path) {
        if std::fs::rename(&self.path, path).is_ok() {
            // The old name may soon be another claim's.
            self.path.clear();
        }
    }

    pub fn at(path: PathBuf) -> Result<Option<Self>> {
        let file = store::open_append(&path)?;
        match file.try_lock() {
            Ok(()) if store::is_at(&file, &path) => Ok(Some(Self { path, _file: file })),
            Ok(()) => Self::at(path),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::file("lock", &path, error)),
        }
    }
}

impl Drop for WorkLock {
    fn drop(&mut self) {
        // One that stays behind is swept by the next engine to start.
        let _ = std::fs::remove_file(&self.path);
    }
}
