//! Where images are saved. Nothing that a server names is part of a path, and no file is replaced.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::{Error, Kind, Result};
use tempfile::NamedTempFile;

/// A path with one of these endings is a file, and any other a folder.
const ENDINGS: &[&str] = &["png", "jpg", "jpeg", "webp", "gif"];

/// A folder for images, and perhaps the name that the user gave them.
pub struct Gallery {
    folder: PathBuf,
    name: Option<PathBuf>,
}

impl Gallery {
    /// `output` is a folder or a new file; the default is `images` in the data folder.
    pub fn new(env: &Env, output: Option<&str>) -> Result<Self> {
        let path = output.map_or_else(|| env.data_dir().join("images"), |path| env.expand(path));
        let path = std::path::absolute(&path)
            .map_err(|error| Error { kind: Kind::Usage, ..Error::file("use", &path, error) })?;
        if path.symlink_metadata().is_ok() && !path.is_dir() {
            let taken = Kind::Usage.error(format!("{} exists already", path.display()));
            return Err(taken.hint("name a new file, or a folder"));
        }
        let is_file = |ending: &std::ffi::OsStr| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known));
        Ok(match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !path.is_dir() && path.extension().is_some_and(is_file) => {
                Self { folder: folder.into(), name: Some(name.into()) }
            }
            _ => Self { folder: path, name: None },
        })
    }

    /// Saves an image, for its owner alone as it may hold its prompt. One that is there already keeps its path.
    pub fn save(&self, image: &[u8]) -> Result<PathBuf> {
        let kind = infer::get(image).filter(|kind| kind.matcher_type() == infer::MatcherType::Image);
        let kind = kind.ok_or_else(|| Kind::Failed.error("what the server sent is not an image"))?;
        let name = self.name.clone().unwrap_or_else(|| {
            let mut digest = DefaultHasher::new();
            image.hash(&mut digest);
            format!("{:016x}.{}", digest.finish(), kind.extension()).into()
        });
        self.place(&name, image).map_err(|error| Error::file("write an image to", &self.folder, error))
    }

    /// Takes the first free one of `a.png`, `a-2.png` and so on.
    fn place(&self, name: &Path, image: &[u8]) -> io::Result<PathBuf> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(image)?;
        draft.as_file().sync_all()?;
        let (stem, ending) = (name.file_stem().unwrap_or_default(), name.extension().unwrap_or_default());
        let (mut path, mut number) = (self.folder.join(name), 1);
        loop {
            match draft.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => return Err(failed.error),
                Err(_) if path.is_file() && fs::read(&path).is_ok_and(|there| there == image) => return Ok(path),
                Err(taken) => draft = taken.file,
            }
            number += 1;
            path.set_file_name(format!("{}-{number}.{}", stem.display(), ending.display()));
        }
    }
}
