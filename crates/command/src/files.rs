//! Arguments that name a file of the caller's.
//!
//! A command may run in the daemon, where the caller's standard input and files are out of reach. So the client opens
//! them, and their content travels with the request. A command with any other path among its arguments, as a
//! `PathBuf`, runs only in the client's own process.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};

use kit::{Error, Kind, Result, store};

use crate::client_files::ClientFiles;
use crate::context::Context;
use crate::invocation::Invocation;

/// A text file to read; `-` is the standard input. See [`Context::read_file`].
#[derive(Debug, Clone, PartialEq)]
pub struct InputFile(pub PathBuf);

/// A new file to write. See [`Context::write_file`].
#[derive(Debug, Clone, PartialEq)]
pub struct OutputFile(pub PathBuf);

impl From<&str> for InputFile {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

impl From<&str> for OutputFile {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

/// Whether an argument's values name files or folders.
pub fn takes_file(argument: &clap::Arg) -> bool {
    let file_types = [TypeId::of::<PathBuf>(), TypeId::of::<InputFile>(), TypeId::of::<OutputFile>()];
    file_types.into_iter().any(|file_type| argument.get_value_parser().type_id() == file_type)
}

impl Invocation {
    /// Reads its input files, and checks that its output files are new.
    pub fn open_files(&self) -> Result<ClientFiles> {
        let mut files = ClientFiles::default();
        for OutputFile(path) in self.values() {
            require_new(path)?;
            files.outputs.insert(path.clone());
        }
        for InputFile(path) in self.values() {
            files.inputs.insert(path.clone(), read(path)?);
        }
        Ok(files)
    }

    /// Whether an argument is a path that does not travel with a request.
    pub fn names_local_path(&self) -> bool {
        self.values::<PathBuf>().next().is_some()
    }

    /// Whether an argument names a file or a folder.
    pub fn names_file(&self) -> bool {
        self.names_local_path()
            || self.values::<InputFile>().next().is_some()
            || self.values::<OutputFile>().next().is_some()
    }

    fn values<T: Any + Clone + Send + Sync>(&self) -> impl Iterator<Item = &T> {
        self.matches.ids().filter_map(|id| self.matches.try_get_many(id.as_str()).ok()?).flatten()
    }
}

impl Context {
    /// The text of a file that the command line names. That of a routine's step or a job is read where it runs.
    pub fn read_file(&mut self, InputFile(path): &InputFile) -> Result<String> {
        match self.client_files.inputs.get(path) {
            Some(text) => Ok(text.clone()),
            None => read(&self.own_path(path)?),
        }
    }

    /// Fails if the file exists already. Call it before any work that would be lost.
    pub fn require_new_file(&self, OutputFile(path): &OutputFile) -> Result<()> {
        if self.client_files.outputs.contains(path) { Ok(()) } else { require_new(&self.own_path(path)?) }
    }

    /// Writes a new file that the command line names.
    pub fn write_file(&mut self, file: &OutputFile, bytes: &[u8]) -> Result<()> {
        self.require_new_file(file)?;
        if self.client_files.outputs.contains(&file.0) {
            return self.console.save(&file.0, bytes);
        }
        store::replace(&self.own_path(&file.0)?, bytes)
    }

    /// The place on this machine of a file that has not come with the request. A key has none here.
    fn own_path(&self, path: &Path) -> Result<PathBuf> {
        if self.caller().key().is_some() {
            return Err(Kind::Blocked.error("blocked: a key may not name a file of the daemon's machine"));
        }
        Ok(if path == Path::new("-") { path.to_owned() } else { self.env.resolve(path) })
    }
}

fn read(path: &Path) -> Result<String> {
    let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
    let missing = || Error { kind: Kind::NotFound, ..Error::file("read", path, "no such file") };
    store::read_text(path, store::JSON_LIMIT)?.ok_or_else(missing)
}

fn require_new(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(Kind::Failed.error(format!("{} exists already", path.display())).hint("name a new file"));
    }
    Ok(())
}
