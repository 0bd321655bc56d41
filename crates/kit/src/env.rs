//! The process environment, read once so that nothing else has to, and the folders it implies.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use access::Caller;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::clock::Clock;
use crate::interrupt::Interrupt;
use crate::resources::Resources;

/// What a command is given by its entry point: the variables, the home folder, the caller and the clock.
#[derive(Clone)]
pub struct Env {
    /// The variables that describe the caller are not among these.
    vars: Arc<BTreeMap<String, String>>,
    home: PathBuf,
    caller: Caller,
    clock: Clock,
    /// For a command that the daemon runs for another process, the working folder of that process.
    client_dir: Option<PathBuf>,
    interrupt: Interrupt,
    resources: Resources,
}

/// The environment of a process, as it tells it to the daemon.
#[derive(Serialize, Deserialize)]
pub struct ClientEnv {
    vars: BTreeMap<String, String>,
    home: PathBuf,
    caller: Caller,
    working_dir: PathBuf,
}

impl Env {
    /// The environment of this process. Only `main` calls this.
    #[expect(clippy::disallowed_methods, reason = "this is the one place that reads the variables")]
    pub fn of_process() -> Self {
        let as_text = |(name, value): (OsString, OsString)| Some((name.into_string().ok()?, value.into_string().ok()?));
        let mut vars: BTreeMap<_, _> = std::env::vars_os().filter_map(as_text).collect();
        let caller = Caller::from_variables(|name| vars.get(name).map(String::as_str));
        vars.retain(|name, _| !Caller::VARIABLES.contains(&name.as_str()));
        Self { vars: Arc::new(vars), caller, ..Self::at(dirs::home_dir().unwrap_or_else(|| PathBuf::from("/"))) }
    }

    /// The owner's environment with a home folder and no variables.
    pub fn at(home: impl Into<PathBuf>) -> Self {
        let (vars, caller, client_dir, interrupt, resources) = Default::default();
        Self { vars, home: home.into(), caller, clock: Clock::System, client_dir, interrupt, resources }
    }

    /// All that the daemon needs to run a command as this process would.
    pub fn describe(&self) -> std::io::Result<ClientEnv> {
        let (vars, home, caller) = ((*self.vars).clone(), self.home.clone(), self.caller.clone());
        Ok(ClientEnv { vars, home, caller, working_dir: std::env::current_dir()? })
    }

    /// A client's environment, with the clock and the resources of this one.
    #[must_use]
    pub fn for_client(&self, ClientEnv { vars, home, caller, working_dir }: ClientEnv, interrupt: Interrupt) -> Self {
        Self { vars: Arc::new(vars), home, caller, client_dir: Some(working_dir), ..self.clone() }
            .with_interrupt(interrupt)
    }

    /// What tells a command that its caller has gone.
    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// The same environment with another interrupt.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    /// What this process keeps between commands.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// The same environment with other resources.
    #[must_use]
    pub fn with_resources(self, resources: Resources) -> Self {
        Self { resources, ..self }
    }

    /// Who asks, and who reads the answer.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The same environment for another caller.
    #[must_use]
    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { caller, ..self.clone() }
    }

    /// The clock, for what has to tell the time later.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The same environment with another clock.
    #[must_use]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// The time.
    pub fn now(&self) -> DateTime<Utc> {
        self.clock.now()
    }

    /// The same environment with one more variable.
    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Self {
        Arc::make_mut(&mut self.vars).insert(name.to_owned(), value.to_owned());
        self
    }

    /// A variable's value, trimmed. An empty one counts as unset, as compose files and plists leave them.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// A child process with these variables and this caller, and none of its streams ours.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for name in Caller::VARIABLES {
            command.env_remove(name);
        }
        if let Some(folder) = &self.client_dir {
            command.env_clear().current_dir(folder);
        }
        command.envs(&*self.vars).envs(self.caller.variables());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// The home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A path as a user wrote it, with a leading `~` expanded.
    pub fn expand(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| self.resolve(Path::new(path)), |rest| self.home.join(rest))
    }

    /// A path from a setting whose relative paths start at the home folder.
    pub fn expand_from_home(&self, path: &str) -> PathBuf {
        self.home.join(Path::new(path).strip_prefix("~").unwrap_or(Path::new(path)))
    }

    /// A path that may be relative to the caller's working folder, as this process has to spell it.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.client_dir.as_ref().map_or_else(|| path.to_owned(), |folder| folder.join(path))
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
