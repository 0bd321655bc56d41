//! A skill's files in memory, so that all are checked before any is written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use kit::store::{self, PendingFile};
use kit::{Error, Kind, Result};
use sha2::{Digest, Sha256};

pub(super) const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 10_000;
/// What tools leave in a folder, and can make again.
const DEBRIS: [&str; 6] = [".git", "node_modules", "__pycache__", ".venv", "__MACOSX", ".DS_Store"];

pub(super) enum FileNode {
    File {
        bytes: Vec<u8>,
        is_executable: bool,
    },
    /// A link, device or pipe: a way out of the folder.
    Special,
}

/// Files by their paths, all of which stay within the folder.
#[derive(Default)]
pub(super) struct Files(pub BTreeMap<PathBuf, FileNode>);

/// Gathers files, up to the limits.
#[derive(Default)]
pub(super) struct FileCollector {
    pub files: Files,
    size: u64,
}

impl FileCollector {
    /// Adds a file with its mode, or with `None` something that is no file.
    pub fn add(&mut self, path: &Path, file: Option<(impl Read, u32)>) -> io::Result<()> {
        let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        if path.file_name().is_none() || !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other(format!("{path:?} leads out of the skill's folder")));
        }
        if path.iter().any(is_debris) {
            return Ok(());
        }
        let mut node = FileNode::Special;
        if let Some((content, mode)) = file {
            let mut bytes = Vec::new();
            self.size += content.take(MOST_BYTES - self.size + 1).read_to_end(&mut bytes)? as u64;
            node = FileNode::File { bytes, is_executable: mode & 0o100 != 0 };
        }
        self.files.0.insert(path, node);
        if self.size > MOST_BYTES || self.files.0.len() > MOST_FILES {
            return Err(io::Error::other(format!("it holds more than {} MiB or {MOST_FILES} files", MOST_BYTES >> 20)));
        }
        Ok(())
    }
}

fn is_debris(name: &std::ffi::OsStr) -> bool {
    store::is_pending_file(name) || DEBRIS.iter().any(|debris| name.eq_ignore_ascii_case(debris))
}

impl Files {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let mut gatherer = FileCollector::default();
        let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
        let gathered = walk.filter_entry(|entry| !is_debris(entry.file_name())).try_for_each(|entry| {
            let entry = entry?;
            let (path, metadata) = (entry.path().strip_prefix(folder).map_err(io::Error::other)?, entry.metadata()?);
            if metadata.is_dir() {
                return Ok(());
            }
            let file = metadata.is_file().then(|| File::open(entry.path())).transpose()?;
            gatherer.add(path, file.map(|file| (file, metadata.permissions().mode())))
        });
        gathered.map(|()| gatherer.files).map_err(|error| Error::file("read", folder, error))
    }

    pub fn refuse_links(&self) -> Result<()> {
        let special = self.0.iter().find(|(_, node)| matches!(node, FileNode::Special));
        special.map_or(Ok(()), |(path, _)| {
            let message = format!("{} is a link or a device, which could lead out of the skill", path.display());
            Err(Kind::Failed.error(message).hint("put a plain file in its place"))
        })
    }

    pub fn digests(&self) -> BTreeMap<PathBuf, String> {
        self.0.iter().map(|(path, node)| (path.clone(), node.digest())).collect()
    }

    /// Writes them as the folder `name`, which appears whole or not at all.
    pub fn write_new(&self, parent: &Path, name: &str) -> Result<PathBuf> {
        let folder = parent.join(name);
        if folder.symlink_metadata().is_ok() {
            let hint = format!("run `skill-ctl update {name}` or `skill-ctl remove {name}`, or choose another name");
            return Err(Kind::Failed.error(format!("{} exists already", folder.display())).hint(hint));
        }
        let written = fs::create_dir_all(parent).and_then(|()| self.write_pending_in(parent)?.publish(&folder));
        written.map_err(|error| Error::file("write", &folder, error))?;
        Ok(folder)
    }

    /// Writes them all to the disk, in a hidden folder under `parent`.
    pub fn write_pending_in(&self, parent: &Path) -> io::Result<PendingFile> {
        let pending = PendingFile::folder(parent)?;
        self.0.iter().try_for_each(|(path, node)| node.write(&pending.path.join(path)))?;
        Ok(pending)
    }
}

impl FileNode {
    pub fn digest(&self) -> String {
        match self {
            Self::File { bytes, .. } => data_encoding::HEXLOWER.encode(&Sha256::digest(bytes)),
            Self::Special => "special".into(),
        }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let Self::File { bytes, is_executable } = self else { return Ok(()) };
        fs::create_dir_all(store::folder_of(path))?;
        let mode = if *is_executable { 0o755 } else { 0o644 };
        let mut file = File::options().write(true).create(true).truncate(true).mode(mode).open(path)?;
        file.write_all(bytes)?;
        file.sync_all()
    }
}

/// The file in a skill's folder that says where it came from.
pub(super) const INSTALL_RECORD: &str = ".homeai-install.json";
