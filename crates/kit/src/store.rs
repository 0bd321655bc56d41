//! Users' files: read with a limit, changed under a lock, replaced in one step.
//!
//! Other programs read and write the same files. Give every stored struct a
//! `#[serde(flatten)]` map, so that their fields survive our changes.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Kind, Result};

/// The largest JSON file that is read.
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

fn is_missing(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// A JSON file's value; `None` if the file is missing or blank.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(text) = read_text(path, JSON_LIMIT)?.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    serde_json::from_str(&text).map(Some).map_err(|error| {
        Kind::Failed
            .error(format!("{} does not parse: {error}", path.display()))
            .hint("mend the file or move it away; it has been left as it is")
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
    write(path, &value)?;
    Ok(outcome)
}

/// Replaces a file with `value` as JSON. Hold its [`lock`] if the value depends on what was there.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut bytes = serde_json::to_vec_pretty(value).map_err(|error| Error::file("write", path, error))?;
    bytes.push(b'\n');
    replace(path, &bytes)
}

/// Replaces a file so that a crash leaves either the old or the new one, readable by its owner alone.
/// A symbolic link is followed, so that a file kept among dotfiles stays there.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = &real(path);
    let folder = make_parent(path)?;
    let attempt = || {
        let mut draft = tempfile::Builder::new().prefix(&beside(path, "")).suffix(".tmp").tempfile_in(folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        File::open(folder)?.sync_all()
    };
    attempt().map_err(|error| Error::file("write", path, error))
}

/// Waits for the right to change `path`, which lasts until the returned file is dropped.
/// The lock is on `.NAME.lock` beside it, because the file itself gets replaced.
pub fn lock(path: &Path) -> Result<File> {
    let path = &real(path);
    let file = open_append(&path.with_file_name(beside(path, "lock")))?;
    file.lock().map_err(|error| Error::file("lock", path, error))?;
    remove_drafts(path)?;
    Ok(file)
}

/// A writer that was killed leaves its draft, which may hold what has been deleted since. Under the lock, none is in use.
fn remove_drafts(path: &Path) -> Result<()> {
    let prefix = beside(path, "");
    let is_draft = |name: &str| Some(!name.strip_prefix(&prefix)?.strip_suffix(".tmp")?.contains('.'));
    let beside = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut drafts = beside.filter(|entry| entry.file_name().to_str().and_then(is_draft) == Some(true));
    drafts.try_for_each(|draft| {
        fs::remove_file(draft.path()).map_err(|error| Error::file("remove", &draft.path(), error))
    })
}

/// Opens a file for appending, creating it and its folders for the owner alone.
pub fn open_append(path: &Path) -> Result<File> {
    let open = || OpenOptions::new().append(true).create(true).mode(0o600).open(path);
    open().or_else(|_| {
        make_parent(path)?;
        open().map_err(|error| Error::file("open", path, error))
    })
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The name of a hidden companion of `path`.
fn beside(path: &Path, ending: &str) -> String {
    format!(".{}.{ending}", path.file_name().unwrap_or_default().display())
}

fn make_parent(path: &Path) -> Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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
    fn an_endless_file_is_refused() {
        assert!(read_text(Path::new("/dev/zero"), 1 << 20).unwrap_err().message.contains("larger than 1 MiB"));
    }
}
