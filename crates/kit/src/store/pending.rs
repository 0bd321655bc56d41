//! Temporary files and folders that are still being written, and are then renamed into place.
//!
//! The writer holds a lock on each. An unlocked one was left by a writer that was killed, and may hold data that has been
//! deleted since. The next writer in that folder removes it.

use super::paths::{folder_of, is_at};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const ENDING: &str = ".homeai-draft";

/// A hidden file or folder, which is removed when this is dropped.
pub struct PendingFile {
    /// Its temporary path.
    pub path: PathBuf,
    /// The open file or folder, which holds the lock.
    pub handle: File,
}

impl PendingFile {
    /// An empty file in `folder`, readable by its owner alone.
    pub fn file(folder: &Path) -> io::Result<Self> {
        Self::make(folder, |builder| Ok(builder.tempfile_in(folder)?.keep()?))
    }

    /// An empty folder in `folder`.
    pub fn folder(folder: &Path) -> io::Result<Self> {
        Self::make(folder, |builder| {
            let made = builder.tempdir_in(folder)?;
            Ok((File::open(made.path())?, made.keep()))
        })
    }

    fn make(folder: &Path, create: impl Fn(&tempfile::Builder) -> io::Result<(File, PathBuf)>) -> io::Result<Self> {
        remove_abandoned(folder);
        loop {
            let (handle, path) = create(tempfile::Builder::new().prefix(".").suffix(ENDING))?;
            // On a file system without locks, no other writer removes it either.
            let _ = handle.lock();
            if is_at(&handle, &path) {
                return Ok(Self { path, handle });
            }
        }
    }

    /// Puts it at `path`, in one step that outlasts a power cut.
    pub fn publish(self, path: &Path) -> io::Result<()> {
        self.handle.sync_all()?;
        fs::rename(&self.path, path)?;
        let synced = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
        synced.map_err(|error| io::Error::other(format!("it is in place, but may not outlast a power cut: {error}")))
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        discard(&self.path);
    }
}

/// Whether a name is that of a pending file.
pub fn is_pending_file(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(ENDING.as_bytes())
}

/// Removes the pending files in a folder whose writers have died.
pub fn remove_abandoned(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten().filter(|entry| is_pending_file(&entry.file_name())) {
        if entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir())
            && let Ok(pending) = File::open(entry.path())
            && pending.try_lock_shared().is_ok()
        {
            discard(&entry.path());
        }
    }
}

/// What cannot be removed now is left to the next writer.
fn discard(path: &Path) {
    let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{list, replace};

    #[test]
    fn a_write_removes_abandoned_pending_files_and_no_others() {
        let home = tempfile::tempdir().unwrap();
        let live = PendingFile::folder(home.path()).unwrap();
        fs::write(home.path().join(".a.homeai-draft"), "half").unwrap();
        fs::create_dir_all(home.path().join(".b.homeai-draft/deep")).unwrap();
        replace(&home.path().join("new"), b"").unwrap();
        assert_eq!(list(home.path()).unwrap(), [live.path.clone(), home.path().join("new")]);
    }

    #[test]
    fn writers_without_a_lock_do_not_disturb_each_other() {
        let home = tempfile::tempdir().unwrap();
        let path = &home.path().join("file");
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| (0..10).for_each(|_| replace(path, b"whole").unwrap()));
            }
        });
        assert_eq!(list(home.path()).unwrap().len(), 1);
    }
}
