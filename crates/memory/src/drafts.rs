//! The temporary files that a killed writer leaves behind. They hold old text, which may have been deleted since.

use std::fs::{self, File};
use std::path::Path;

use kit::{Error, Result, store};

/// Takes the lock of `path` and removes its drafts, of which none can be in use while the lock is held.
pub fn lock_and_sweep(path: &Path) -> Result<File> {
    let lock = store::lock(path)?;
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let prefix = format!(".{}.", path.file_name().unwrap_or_default().display());
    let is_draft = |name: &str| Some(!name.strip_prefix(&prefix)?.strip_suffix(".tmp")?.contains('.'));
    for entry in path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten() {
        if entry.file_name().to_str().and_then(is_draft) == Some(true) {
            fs::remove_file(entry.path()).map_err(|error| Error::file("remove", &entry.path(), error))?;
        }
    }
    Ok(lock)
}
