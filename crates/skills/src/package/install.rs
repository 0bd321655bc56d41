//! Installing and removing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::{Error, Kind, Result, store};
use serde::{Deserialize, Serialize};

use super::InstallSource;
use super::files::INSTALL_RECORD;
use super::files::{FileNode, Files};
use crate::validate::{NAME_RULE, is_name};

#[derive(Serialize, Deserialize)]
pub(super) struct InstallRecord {
    #[serde(flatten)]
    pub origin: InstallSource,
    /// The SHA-256 of each file as it came, which tells local edits from the author's.
    pub files: BTreeMap<PathBuf, String>,
}

impl InstallRecord {
    pub fn as_file(&self) -> Result<FileNode> {
        Ok(FileNode::File { bytes: output::json(self, true)?.into(), is_executable: false })
    }
}

/// Installs a skill as a new folder under `parent`, and returns that.
pub fn install(env: &Env, origin: InstallSource, parent: &Path, name: Option<String>) -> Result<PathBuf> {
    let mut fetched = origin.fetch(env)?;
    let name = name.map_or(fetched.names, |name| vec![name]).into_iter().find(|name| is_name(name));
    let name = name.ok_or_else(|| Kind::Usage.error(format!("give it a --name of {NAME_RULE}")))?;
    let record = InstallRecord { origin, files: fetched.files.digests() };
    fetched.files.0.insert(INSTALL_RECORD.into(), record.as_file()?);
    fetched.files.write_new(parent, &name)
}

/// The digests of what is in a skill's folder now.
pub(super) fn present(folder: &Path) -> Result<BTreeMap<PathBuf, String>> {
    let mut digests = Files::in_folder(folder)?.digests();
    digests.remove(Path::new(INSTALL_RECORD));
    Ok(digests)
}

/// The files that would be lost with the folder: all that were not installed as they are. A link loses none.
pub fn local_changes(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    if folder.is_symlink() {
        return Ok(BTreeSet::new());
    }
    let installed =
        store::read::<InstallRecord>(&folder.join(INSTALL_RECORD))?.map(|record| record.files).unwrap_or_default();
    // `homeai connect` copies the bundled skills, without an install record.
    let bundled = crate::bundled().find(|(name, _)| folder.ends_with(name));
    let bundled = bundled.map(|(_, text)| FileNode::File { bytes: text.into(), is_executable: false }.digest());
    let changed = present(folder)?
        .into_iter()
        .filter(|(path, digest)| installed.get(path) != Some(digest) && bundled.as_ref() != Some(digest));
    let history = folder.join(".git").exists().then(|| ".git".into());
    Ok(changed.map(|(path, _)| path).chain(history).collect())
}

/// Deletes a skill's folder, which is gone in one step. Of a link, only the link goes.
pub fn remove(folder: &Path) -> Result<()> {
    let attempt = || {
        let bin = store::PendingFile::folder(store::folder_of(folder))?;
        fs::rename(folder, bin.path.join("removed"))?;
        fs::remove_dir_all(&bin.path)
    };
    // Removing must work on a full disk, which has no room even for an empty folder.
    let is_full = |error: &io::Error| matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
    let removed = attempt().or_else(|error| if is_full(&error) { fs::remove_dir_all(folder) } else { Err(error) });
    removed.map_err(|error| Error::file("remove", folder, error))
}
