//! The process environment, read once so that nothing else has to, and the folders it implies.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Environment variables and the home folder.
#[derive(Clone)]
pub struct Env {
    vars: HashMap<String, String>,
    home: PathBuf,
}

impl Env {
    /// The environment of this process.
    pub fn of_process() -> Self {
        let vars =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self { vars: vars.collect(), home: dirs::home_dir().unwrap_or_else(|| PathBuf::from("/")) }
    }

    /// An environment with a home folder and no variables.
    pub fn at(home: impl Into<PathBuf>) -> Self {
        Self { vars: HashMap::new(), home: home.into() }
    }

    /// The same environment with one more variable.
    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.vars.insert(name.to_owned(), value.to_owned());
        self
    }

    /// A variable's value, trimmed. An empty one counts as unset, as compose files and plists leave them.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// A child process with these variables, and none of its streams ours.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(&self.vars).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// The home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A path as a user wrote it, with a leading `~` expanded.
    pub fn expand(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.home.join(rest))
    }

    /// Where users' data lives.
    pub fn data_dir(&self) -> PathBuf {
        self.expand(self.var("HOMEAI_DATA_DIR").unwrap_or("~/homeai-data"))
    }

    /// Where indexes and caches live. It may be deleted at any moment.
    pub fn cache_dir(&self) -> PathBuf {
        self.home.join(".cache/homeai")
    }
}
