//! The files of an installation.
//!
//! Every real file is in the store, and what lies in shared folders is a symbolic link to one:
//! `bin/ha-ctl` to `libexec/homeai/ha-ctl`, `share/X` to `libexec/homeai/share/X`. So a link is
//! ours exactly if it leads there. The programs are hard links to one binary, so that their names
//! survive a runtime that resolves symbolic links before it runs a command.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use kit::{Error, Result, store};
use serde::Serialize;

/// The folder that is ours alone, under the prefix.
pub const STORE: &str = "libexec/homeai";
pub const HOMEBREW: &str = "/opt/homebrew";

/// In the store: the list of installed files, by their place under the prefix.
const MANIFEST: &str = "installed.json";
const BACKUP_ENDING: &str = "before-homeai";

pub enum Content {
    /// The binary.
    Program,
    Text(String),
}

/// A file of somebody else's that was renamed.
#[derive(Serialize)]
pub struct Moved {
    from: PathBuf,
    to: PathBuf,
}

/// A prefix, locked against other installers, with a record of what has been done to it.
pub struct Prefix {
    root: PathBuf,
    _lock: File,
    pub set_aside: Vec<Moved>,
    pub restored: Vec<Moved>,
    pub removed: Vec<PathBuf>,
    /// What the user has to hear, even if a later step fails.
    pub notes: Vec<String>,
}

/// The prefix to use when none is given.
pub fn usual(binary: &Path, homebrew: &Path, home: &Path) -> PathBuf {
    let installed_in =
        binary.parent().filter(|folder| folder.ends_with(STORE)).and_then(|store| store.ancestors().nth(2));
    let shared = installed_in.or(homebrew.join("bin").is_dir().then_some(homebrew));
    shared.map_or_else(|| home.join(".local"), Path::to_owned)
}

impl Prefix {
    pub fn create(root: &Path) -> Result<Self> {
        let store = root.join(STORE);
        fs::create_dir_all(&store).map_err(failed("create", &store))?;
        Self::open(root)
    }

    pub fn open(root: &Path) -> Result<Self> {
        let root = fs::canonicalize(root).map_err(failed("open", root))?;
        let store = root.join(STORE);
        let lock =
            File::open(&store).and_then(|folder| folder.lock().map(|()| folder)).map_err(failed("lock", &store))?;
        Ok(Self { root, _lock: lock, set_aside: vec![], restored: vec![], removed: vec![], notes: vec![] })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Makes `files` the installation. Each is replaced in one step, so programs may run meanwhile.
    pub fn install(&mut self, binary: &Path, files: &BTreeMap<PathBuf, Content>) -> Result<()> {
        let (store, before) = (self.root.join(STORE), self.manifest()?);
        let scratch =
            tempfile::Builder::new().prefix(".new-").tempdir_in(&store).map_err(failed("write in", &store))?;
        let (program, draft) = (scratch.path().join("program"), scratch.path().join("draft"));
        copy_program(binary, &program).map_err(failed("copy homeai to", &store))?;

        for place in files.keys().filter(|place| !before.contains(*place)) {
            self.back_up(&self.stored(place))?;
        }
        // Listed before they exist, so that a run that fails half-way can still be undone.
        self.write_manifest(before.iter().chain(files.keys()))?;
        for (place, content) in files {
            let stored = self.stored(place);
            let drafted = match content {
                Content::Program => fs::hard_link(&program, &draft),
                Content::Text(text) => fs::write(&draft, text),
            };
            drafted
                .and_then(|()| make_parent(&stored))
                .and_then(|()| fs::rename(&draft, &stored))
                .map_err(failed("write", &stored))?;
            self.link(place)?;
        }
        before.iter().filter(|place| !files.contains_key(*place)).try_for_each(|place| self.remove(place))?;
        self.write_manifest(files.keys())
    }

    pub fn uninstall(&mut self) -> Result<()> {
        self.manifest()?.iter().try_for_each(|place| self.remove(place))?;
        self.discard(&self.root.join(STORE).join(MANIFEST))
    }

    fn manifest(&self) -> Result<BTreeSet<PathBuf>> {
        store::read(&self.root.join(STORE).join(MANIFEST)).map(Option::unwrap_or_default)
    }

    fn write_manifest<'a>(&self, places: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        store::write(&self.root.join(STORE).join(MANIFEST), &places.collect::<BTreeSet<_>>())
    }

    fn stored(&self, place: &Path) -> PathBuf {
        self.root.join(STORE).join(place.strip_prefix("bin").unwrap_or(place))
    }

    fn is_linked(&self, place: &Path) -> bool {
        fs::read_link(self.root.join(place)).is_ok_and(|target| target == self.stored(place))
    }

    /// The link is absolute, as `bin` may itself be a link to some other folder.
    fn link(&mut self, place: &Path) -> Result<()> {
        if self.is_linked(place) {
            return Ok(());
        }
        let link = self.root.join(place);
        self.back_up(&link)?;
        make_parent(&link).and_then(|()| symlink(self.stored(place), &link)).map_err(failed("create", &link))
    }

    fn remove(&mut self, place: &Path) -> Result<()> {
        let (link, stored) = (self.root.join(place), self.stored(place));
        if self.is_linked(place) {
            fs::remove_file(&link).map_err(failed("remove", &link))?;
            self.removed.push(link.clone());
        }
        self.discard(&stored)?;
        [link, stored].iter().try_for_each(|path| self.restore(path))
    }

    /// Removes a file of the store, and the store's folders that this leaves empty.
    fn discard(&self, path: &Path) -> Result<()> {
        match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(failed("remove", path)(error)),
            _ => {}
        }
        let store = self.root.join(STORE);
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(&store)) {
            // This fails for a folder that holds anything, which is then to stay.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    /// Moves whatever is at `path` to a backup name that is free.
    fn back_up(&mut self, path: &Path) -> Result<()> {
        if is_taken(path) {
            let backup = backup(path, count_backups(path) + 1);
            fs::rename(path, &backup).map_err(failed("rename", path))?;
            let (from, to) = (path.display(), backup.display());
            self.notes.push(format!("{from} was not ours. It is now {to}; `homeai uninstall` puts it back"));
            self.set_aside.push(Moved { from: path.to_owned(), to: backup });
        }
        Ok(())
    }

    /// Puts the newest backup of `path` back, unless something else has taken its place.
    fn restore(&mut self, path: &Path) -> Result<()> {
        let backup = match count_backups(path) {
            0 => return Ok(()),
            newest => backup(path, newest),
        };
        if is_taken(path) {
            self.notes.push(format!("{} is not ours, so it and {} both stay", path.display(), backup.display()));
            return Ok(());
        }
        fs::rename(&backup, path).map_err(failed("rename", &backup))?;
        self.notes.push(format!("{} is back in its place", path.display()));
        self.restored.push(Moved { from: backup, to: path.to_owned() });
        Ok(())
    }
}

/// `NAME.before-homeai`, then `NAME.before-homeai-2` and so on.
fn backup(path: &Path, number: usize) -> PathBuf {
    let suffix = if number == 1 { String::new() } else { format!("-{number}") };
    path.with_added_extension(format!("{BACKUP_ENDING}{suffix}"))
}

fn count_backups(path: &Path) -> usize {
    (1..).take_while(|number| is_taken(&backup(path, *number))).count()
}

/// A link that leads nowhere takes its name too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn copy_program(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::set_permissions(to, Permissions::from_mode(0o755))?;
    File::open(to)?.sync_all()
}

fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::file(verb, path, error).hint("check that you may write there, or choose another --prefix")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_prefix_is_the_present_one_then_homebrew_then_the_home() {
        let homebrew = tempfile::tempdir().unwrap();
        let choose = |binary: &str| usual(binary.as_ref(), homebrew.path(), "/home/me".as_ref());
        assert_eq!(choose("/src/target/homeai"), Path::new("/home/me/.local"));
        fs::create_dir(homebrew.path().join("bin")).unwrap();
        assert_eq!(choose("/src/target/homeai"), homebrew.path());
        assert_eq!(choose("/srv/libexec/homeai/homeai"), Path::new("/srv"));
    }

    #[test]
    fn a_tool_that_a_new_version_lacks_is_removed_and_its_name_given_back() {
        let folder = tempfile::tempdir().unwrap();
        let (binary, root) = (folder.path().join("binary"), folder.path().join("prefix"));
        fs::create_dir_all(root.join("bin")).unwrap();
        fs::write(&binary, "ours").unwrap();
        fs::write(root.join("bin/old-ctl"), "theirs").unwrap();
        for (name, old_ctl) in [("bin/old-ctl", "ours"), ("bin/new-ctl", "theirs")] {
            Prefix::create(&root).unwrap().install(&binary, &[(name.into(), Content::Program)].into()).unwrap();
            assert_eq!(fs::read_to_string(root.join("bin/old-ctl")).unwrap(), old_ctl);
        }
        assert!(!root.join(STORE).join("old-ctl").exists());
    }
}
