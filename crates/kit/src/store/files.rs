//! Reading, locking and replacing whole files.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::digits::with_original_digits;
use super::paths::{folder_of, is_at, is_missing, real};
use super::pending::{PendingFile, remove_abandoned};
use crate::{Error, Kind, Result};

/// The largest JSON file that is read or written.
pub const JSON_LIMIT: u64 = 256 << 20;

/// A UTF-8 file of at most `limit` bytes, without its byte order mark; `None` if there is no such file.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    let unreadable = |cause: &dyn std::fmt::Display| Error::file("read", path, cause);
    let file = match File::open(path) {
        Err(error) if is_missing(&error) => return Ok(None),
        opened => opened.map_err(|error| unreadable(&error))?,
    };
    let too_large = || unreadable(&format_args!("it is larger than {} MiB", limit >> 20));
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))? as u64 > limit {
        return Err(too_large());
    }
    let mut text =
        String::from_utf8(bytes).map_err(|_| unreadable(&"it is not UTF-8 text").hint("save it as UTF-8"))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(Some(text))
}

/// What is in a folder, in order; nothing if there is no such folder.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = match listed {
        Err(error) if is_missing(&error) => Vec::new(),
        listed => listed.map_err(|error| Error::file("list", folder, error))?,
    };
    paths.sort();
    Ok(paths)
}

/// A JSON file's value; `None` if the file is missing or blank.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(text) = read_text(path, JSON_LIMIT)?.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    serde_json::from_str(&text).map(Some).map_err(|error| {
        Kind::Failed
            .error(format!("{} does not parse: {error}", path.display()))
            .hint("correct the file or move it away; it has been left as it is")
    })
}

/// Reads a JSON file, lets `change` work on it and writes it back, all under the file's lock.
/// Nothing is written if the file does not parse or `change` fails.
pub fn update<T, R>(path: &Path, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R>
where
    T: Default + Serialize + DeserializeOwned,
{
    let _lock = lock(path)?;
    let mut value = read(path)?.unwrap_or_default();
    let outcome = change(&mut value)?;
    rewrite(path, &value)?;
    Ok(outcome)
}

/// As [`write`], for a value that was read from that file: the numbers that are there still keep all their digits.
pub fn rewrite(path: &Path, value: &impl Serialize) -> Result<()> {
    let old = read::<Box<RawValue>>(path)?;
    write(path, &with_original_digits(value, old.as_deref())?)
}

/// Replaces a file with `value` as JSON. Hold its [`lock`] if the value depends on what was there.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut bytes = serde_json::to_vec_pretty(value).map_err(|error| Error::file("write", path, error))?;
    bytes.push(b'\n');
    replace_within(path, &bytes, JSON_LIMIT)
}

/// As [`replace`], for a file that could not be read back if it grew past `limit`.
pub fn replace_within(path: &Path, bytes: &[u8], limit: u64) -> Result<()> {
    if bytes.len() as u64 > limit {
        let error = Error::file("write", path, format_args!("it would be larger than {} MiB", limit >> 20));
        return Err(error.hint("move some of it elsewhere; it has been left as it is"));
    }
    replace(path, bytes)
}

/// Replaces a file so that a crash leaves either the old or the new one, readable by its owner alone.
/// A symbolic link is followed, so that a file kept among dotfiles stays there.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = &real(path);
    let folder = make_parent(path)?;
    let attempt = || {
        let mut pending = PendingFile::file(folder)?;
        pending.handle.write_all(bytes)?;
        pending.publish(path)
    };
    attempt().map_err(|error| Error::file("write", path, error))
}

/// Removes a file for good, with its lock and any pending copy of it. For a link, only the link is removed.
pub fn remove(path: &Path) -> Result<()> {
    remove_locked(path, &lock(path)?)
}

/// As [`remove`], for a caller who has the [`lock`]. The lock no longer excludes anyone afterwards. A missing file is no error.
pub fn remove_locked(path: &Path, _lock: &File) -> Result<()> {
    let (folder, lock_path) = (folder_of(path), lock_path(&real(path)));
    remove_abandoned(folder);
    let attempt = || {
        fs::remove_file(path).or_else(|error| if is_missing(&error) { Ok(()) } else { Err(error) })?;
        // The lock goes last, or another writer could slip in and have its file removed.
        fs::remove_file(lock_path)?;
        File::open(folder)?.sync_all()
    };
    attempt().map_err(|error| Error::file("remove", path, error))
}

/// Waits for the right to change `path`, which lasts until the returned file is dropped.
/// The lock is on `.NAME.lock` beside it, because the file itself gets replaced.
pub fn lock(path: &Path) -> Result<File> {
    let lock_path = lock_path(&real(path));
    loop {
        let file = open_append(&lock_path)?;
        file.lock().map_err(|error| Error::file("lock", path, error))?;
        if is_at(&file, &lock_path) {
            return Ok(file);
        }
    }
}

/// As [`lock`], but returns `None` at once if somebody else has the lock.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let lock_path = lock_path(&real(path));
    let file = open_append(&lock_path)?;
    match file.try_lock() {
        Ok(()) => Ok(is_at(&file, &lock_path).then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(Error::file("lock", path, error)),
    }
}

/// Tries to take a lock until `timeout` has run out, and returns whether it was taken.
pub fn lock_within(timeout: Duration, try_lock: impl Fn() -> Result<(), TryLockError>) -> bool {
    let deadline = Instant::now() + timeout;
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(10)),
            outcome => return outcome.is_ok(),
        }
    }
}

/// Opens a file for appending, creating it and its folders for the owner alone.
pub fn open_append(path: &Path) -> Result<File> {
    let open = || OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path);
    open().or_else(|_| {
        make_parent(path)?;
        open().map_err(|error| Error::file("open", path, error))
    })
}

fn lock_path(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.lock", path.file_name().unwrap_or_default().display()))
}

fn make_parent(path: &Path) -> Result<&Path> {
    let folder = folder_of(path);
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)
        .map_err(|error| Error::file("create", folder, error))?;
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn push(path: &Path, n: u32) -> Result<()> {
        update(path, |all: &mut Vec<u32>| {
            all.push(n);
            Ok(())
        })
    }

    #[test]
    fn concurrent_updates_lose_nothing_and_stay_private() {
        let home = tempfile::tempdir().unwrap();
        let path = &home.path().join("deep/numbers.json");
        std::thread::scope(|scope| {
            for n in 0..20 {
                scope.spawn(move || push(path, n).unwrap());
            }
        });
        let mut all: Vec<u32> = read(path).unwrap().unwrap();
        all.sort_unstable();
        assert_eq!(all, (0..20).collect::<Vec<_>>());
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_file_that_does_not_parse_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("numbers.json");
        for broken in [&b"[1, 2"[..], b"{}", b"\xff\xfe[\0]\0"] {
            fs::write(&path, broken).unwrap();
            assert!(push(&path, 3).unwrap_err().message.contains("numbers.json"));
            assert_eq!(fs::read(&path).unwrap(), broken);
        }
    }

    #[test]
    fn a_linked_file_with_a_byte_order_mark_is_updated_in_place() {
        let home = tempfile::tempdir().unwrap();
        let (kept, link) = (home.path().join("kept.json"), home.path().join("link.json"));
        fs::write(&kept, "\u{feff}[1]\r\n").unwrap();
        symlink(&kept, &link).unwrap();
        push(&link, 2).unwrap();
        assert_eq!(read::<Vec<u32>>(&kept).unwrap(), Some(vec![1, 2]));
    }

    #[test]
    fn a_file_never_grows_past_what_can_be_read() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("note.md");
        replace_within(&path, &vec![b'a'; 1 << 20], 1 << 20).unwrap();
        assert!(replace_within(&path, &vec![b'b'; (1 << 20) + 1], 1 << 20).is_err());
        assert!(read_text(&path, 1 << 20).unwrap().unwrap().starts_with('a'));
    }

    #[test]
    fn an_endless_file_is_refused() {
        assert!(read_text(Path::new("/dev/zero"), 1 << 20).unwrap_err().message.contains("larger than 1 MiB"));
    }
}
