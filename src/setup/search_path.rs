//! What a shell would find on `PATH`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use kit::env::Env;
use rustix::fs::{Access, access};

/// The folders of `PATH`, in order.
pub struct SearchPath(Vec<PathBuf>);

impl SearchPath {
    pub fn of(env: &Env) -> Self {
        Self(env.var("PATH").into_iter().flat_map(std::env::split_paths).collect())
    }

    /// Whether `folder` is among them, under any name.
    pub fn includes(&self, folder: &Path) -> bool {
        self.0.iter().any(|known| is_same_file(known, folder))
    }

    /// The file that typing `name` runs.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        self.places(name).find(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok())
    }

    /// A link of this name that leads nowhere.
    pub fn broken_link(&self, name: &str) -> Option<PathBuf> {
        self.places(name).find(|path| path.is_symlink() && !path.exists())
    }

    fn places(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.0.iter().map(move |folder| folder.join(name))
    }
}

/// Whether two paths lead to one file, through links of either kind.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}
