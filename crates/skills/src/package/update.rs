//! Updating: the author's changes come in, file by file, and the user's stay.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::text::some_of;
use kit::{Error, Kind, Result, store};

use super::files::INSTALL_RECORD;
use super::install::{InstallRecord, present};

/// Whether the skill in `folder` was installed by us, so that its origin is known.
pub fn is_updatable(folder: &Path) -> bool {
    folder.join(INSTALL_RECORD).is_file()
}

/// Fetches a skill again, and returns the files that changed. If both sides have changed one, none is touched.
/// All new files are on the disk before any is put in place, and an update that is cut short then is finished by the next.
pub fn update(env: &Env, folder: &Path) -> Result<Vec<PathBuf>> {
    // The folder itself is locked, so that no lock file is left in or beside it.
    let lock = File::open(folder).and_then(|file| file.lock().map(|()| file));
    let _lock = lock.map_err(|error| Error::file("lock", folder, error))?;
    let record: InstallRecord = store::read(&folder.join(INSTALL_RECORD))?.ok_or_else(|| {
        Kind::Failed.error("skill-ctl did not install it").hint("update it with what did, such as `clawhub update`")
    })?;
    let mut fetched = record.origin.fetch(env)?.files;
    let (base, theirs, ours) = (&record.files, fetched.digests(), present(folder)?);
    let paths: BTreeSet<_> = base.keys().chain(theirs.keys()).collect();
    let is_due = |path: &&PathBuf| theirs.get(*path) != base.get(*path) && theirs.get(*path) != ours.get(*path);
    let due: Vec<_> = paths.into_iter().filter(is_due).cloned().collect();

    // A link or a file of the user's may stand where the author has a folder.
    let is_edited = |path: &Path| ours.get(path) != base.get(path);
    let clashes: Vec<_> = due.iter().filter(|path| path.ancestors().any(is_edited)).collect();
    if !clashes.is_empty() {
        let names = some_of(clashes.iter().map(|path| path.display().to_string()), 6);
        let hint = "nothing was changed; to compare, install the new version beside it with --name";
        return Err(Kind::Failed.error(format!("both you and its author have changed {names}")).hint(hint));
    }
    fetched.0.retain(|path, _| due.binary_search(path).is_ok());
    fetched.0.insert(INSTALL_RECORD.into(), InstallRecord { files: theirs, ..record }.as_file()?);
    let pending = fetched.write_pending_in(folder).map_err(|error| Error::file("write in", folder, error))?;
    let (new, gone): (Vec<_>, Vec<_>) =
        due.iter().map(PathBuf::as_path).partition(|path| fetched.0.contains_key(*path));
    for path in gone {
        fs::remove_file(folder.join(path)).map_err(|error| Error::file("remove", &folder.join(path), error))?;
        // Only empty folders go.
        let mut parents = path.ancestors().skip(1).filter(|parent| parent.file_name().is_some());
        let _ = parents.try_for_each(|parent| fs::remove_dir(folder.join(parent)));
    }
    for path in new.into_iter().chain([Path::new(INSTALL_RECORD)]) {
        let place = folder.join(path);
        let moved =
            fs::create_dir_all(store::folder_of(&place)).and_then(|()| fs::rename(pending.path.join(path), &place));
        moved.map_err(|error| Error::file("write", &place, error).hint("update it again"))?;
    }
    Ok(due)
}
