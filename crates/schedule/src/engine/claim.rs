//! The right to work on one reminder or job, which a crash gives up by itself.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use kit::{Error, Result, store};

/// A lock on a file in `.running/`, held until this is dropped.
pub(super) struct Claim {
    path: PathBuf,
    _file: File,
}

impl Claim {
    /// `None` if this or another engine holds it. Call it under the book's lock.
    pub fn take(data: &Path, key: u64) -> Result<Option<Self>> {
        let path = data.join(".running").join(format!("{key:016x}"));
        let file = store::open_append(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { path, _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::file("lock", &path, error)),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // One that stays behind is empty, and is used again.
        let _ = std::fs::remove_file(&self.path);
    }
}
