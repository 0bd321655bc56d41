//! The lines of writes that are under way.
//!
//! A write's line can only be written once its outcome is known. Until then a pending line stands for it, in a file that is
//! locked for as long as its writer lives. The next writer moves any that is left into the log.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use kit::{Error, Result, store};

use super::Line;

/// A pending line that nobody else touches. Dropping it leaves it to the next writer.
pub(super) struct PendingLine {
    path: PathBuf,
    file: File,
}

impl PendingLine {
    /// Puts `text` into a new one.
    pub fn write(folder: &Path, text: &str) -> Result<Self> {
        let mut number = 0;
        loop {
            let path = folder.join(number.to_string());
            let file = store::open_append(&path)?;
            let failed = |error| Error::file("write", &path, error);
            let is_free = match file.try_lock() {
                Err(std::fs::TryLockError::Error(error)) => return Err(failed(error)),
                locked => locked.is_ok() && store::is_at(&file, &path) && file.metadata().map_err(failed)?.len() == 0,
            };
            if is_free {
                (&file).write_all(text.as_bytes()).map_err(failed)?;
                return Ok(Self { path, file });
            }
            number += 1;
        }
    }

    /// Those whose writers have died or given up.
    pub fn abandoned(folder: &Path) -> Result<Vec<Self>> {
        let take = |path: PathBuf| {
            let file = File::open(&path).ok()?;
            (file.try_lock().is_ok() && store::is_at(&file, &path)).then_some(Self { path, file })
        };
        Ok(store::list(folder)?.into_iter().filter_map(take).collect())
    }

    /// Its line; `None` if that was cut short, so that nothing was sent.
    pub fn line(&self) -> Option<Line> {
        read(&self.path)
    }

    /// One that cannot be removed does no harm: it is passed over, as the log has its write.
    pub fn remove(self) {
        let _ = std::fs::remove_file(&self.path);
        drop(self.file);
    }
}

/// All pending lines, abandoned or not.
pub(super) fn lines(folder: &Path) -> Result<Vec<Line>> {
    Ok(store::list(folder)?.iter().filter_map(|path| read(path)).collect())
}

fn read(path: &Path) -> Option<Line> {
    store::read(path).ok().flatten()
}
