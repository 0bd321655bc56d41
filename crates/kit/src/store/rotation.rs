//! Keeping a log from growing without end: `NAME` becomes `NAME.1`, that becomes `NAME.2`, and so on.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::files::open_append;
use super::paths::{is_at, is_missing, real};
use crate::{Error, Result};

/// Past this size a log is rotated.
const ROTATED_AT: u64 = 16 << 20;
/// How many older files are kept.
const KEPT: usize = 4;

/// Opens a log for appending, after rotating it if it has grown too large.
pub fn open_log(path: &Path) -> Result<File> {
    let file = open_append(path)?;
    if !file.metadata().is_ok_and(|metadata| metadata.len() > ROTATED_AT) {
        return Ok(file);
    }
    // Of several writers, only the first to get the lock still finds its file in place.
    if file.lock().is_ok() && is_at(&file, path) {
        let path = real(path);
        for age in (0..KEPT).rev() {
            // Older files may be missing. A log that cannot be moved only grows on.
            let _ = fs::rename(numbered(&path, age), numbered(&path, age + 1));
        }
    }
    drop(file);
    open_append(path)
}

/// The files of a log, the newest first.
pub fn log_files(path: &Path) -> Result<Vec<File>> {
    let (path, mut files) = (real(path), Vec::new());
    for age in 0..=KEPT {
        let path = numbered(&path, age);
        // A rotation in between can bring a file that is open already under the next name.
        if path.exists() && files.iter().any(|file| is_at(file, &path)) {
            continue;
        }
        match File::open(&path) {
            Ok(file) => files.push(file),
            Err(error) if is_missing(&error) => {}
            Err(error) => return Err(Error::file("read", &path, error)),
        }
    }
    Ok(files)
}

fn numbered(path: &Path, age: usize) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    if age > 0 {
        name.push(format!(".{age}"));
    }
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_rotate_a_large_log_once_and_the_oldest_file_goes() {
        let home = tempfile::tempdir().unwrap();
        let path = &home.path().join("actions.log");
        for round in 1..=6 {
            open_log(path).unwrap().set_len(ROTATED_AT + round).unwrap();
            std::thread::scope(|scope| {
                for _ in 0..4 {
                    scope.spawn(|| open_log(path).unwrap());
                }
            });
        }
        let size = |file: &File| file.metadata().unwrap().len().saturating_sub(ROTATED_AT);
        assert_eq!(log_files(path).unwrap().iter().map(size).collect::<Vec<_>>(), [0, 6, 5, 4, 3]);
        assert_eq!(crate::store::list(home.path()).unwrap().len(), 5);
    }
}
