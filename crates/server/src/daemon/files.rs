//! The lock that makes one daemon the daemon of a data folder, and what it says about itself there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use access::Caller;
use chrono::{DateTime, Utc};
use kit::env::Env;
use kit::secret::REDACTED;
use kit::{Kind, Result, store};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::needs;

/// The lock file of a data folder's daemon.
pub struct DaemonFiles(PathBuf);

/// A running daemon. One that has only just started has not filled this in yet.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Running {
    /// Its process id.
    pub pid: Option<i32>,
    /// When it started.
    pub since: Option<DateTime<Utc>>,
    /// The program that it runs.
    binary: Option<PathBuf>,
    home: Option<PathBuf>,
    /// Its variables, with secrets blanked.
    variables: BTreeMap<String, String>,
}

/// The lock of the process that is the daemon.
pub(super) struct DaemonLock {
    file: File,
    /// What is still to be written into the file.
    description: Option<String>,
}

impl DaemonLock {
    /// Writes the daemon's description unless that is done. A full disk only puts it off.
    pub fn describe(&mut self) {
        let Some(text) = &self.description else { return };
        if self.file.set_len(0).and_then(|()| self.file.write_all(text.as_bytes())).is_ok() {
            self.description = None;
        }
    }
}

impl Running {
    /// Whether its program is in `folder`. If the program is unknown, the answer is yes.
    pub(super) fn is_from(&self, folder: &Path) -> bool {
        self.binary.as_ref().is_none_or(|binary| binary.starts_with(folder))
    }

    /// `ours` with the daemon's settings in place of our own. It fails if the daemon has a secret that we lack.
    pub(super) fn env_for_restart(&self, ours: &Env) -> Result<Env> {
        let mut env = ours.for_caller(Caller::default());
        for name in needs::outline(ours).keys().filter(|name| !self.variables.contains_key(*name)) {
            env = env.with(name, "");
        }
        for (name, value) in &self.variables {
            if value != REDACTED {
                env = env.with(name, value);
            } else if ours.var(name).is_none() {
                return Err(Kind::Failed.error(format!("it has {name}, which is not set here")));
            }
        }
        Ok(env)
    }

    /// Its environment, as far as settings go.
    pub(super) fn env(&self) -> Option<Env> {
        Some(self.variables.iter().fold(Env::at(self.home.clone()?), |env, (name, value)| env.with(name, value)))
    }
}

impl DaemonFiles {
    /// The lock file in the current data folder.
    pub fn of(env: &Env) -> Self {
        Self(env.data_dir().join(".daemon.lock"))
    }

    /// Whether the file exists. A daemon stops when it is gone, such as when the demo removes its folder.
    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub(super) fn prepare(&self) -> Result<()> {
        store::open_append(&self.0).map(drop)
    }

    /// The daemon, if one is running.
    pub fn running(&self) -> Option<Running> {
        let is_held = File::open(&self.0).ok()?.try_lock_shared().is_err();
        is_held.then(|| store::read(&self.0).ok().flatten().unwrap_or_default())
    }

    /// Becomes the daemon, for as long as the returned lock is kept.
    pub(super) fn take(&self, env: &Env) -> Result<DaemonLock> {
        let file = store::open_append(&self.0)?;
        // A process that only checks for a daemon also holds the lock for a moment.
        if !wait_for(Duration::from_millis(500), || file.try_lock().is_ok()) {
            let error = Kind::Failed.error(format!("a daemon is running already for {}", env.data_dir().display()));
            return Err(error.hint("homeai daemon status"));
        }
        let about = Running {
            pid: i32::try_from(std::process::id()).ok(),
            since: Some(env.now()),
            binary: std::env::current_exe().and_then(std::fs::canonicalize).ok(),
            home: Some(env.home().into()),
            variables: needs::outline(env),
        };
        let mut lock = DaemonLock { file, description: Some(output::json(&about, false)?) };
        lock.describe();
        Ok(lock)
    }

    /// Stops the daemon and waits for it to end. Returns whether there was one.
    pub fn stop(&self) -> Result<bool> {
        let Some(file) = File::open(&self.0).ok().filter(|_| self.running().is_some()) else { return Ok(false) };
        let pid = || Pid::from_raw(self.running()?.pid?);
        wait_for(Duration::from_millis(500), || pid().is_some());
        match pid() {
            // It may have ended just now.
            Some(pid) => _ = kill_process(pid, Signal::TERM),
            // On a full disk it could not write its process id. It also ends when this file goes.
            None => _ = std::fs::remove_file(&self.0),
        }
        if !wait_for(Duration::from_secs(6), || file.try_lock_shared().is_ok()) {
            return Err(Kind::Failed.error("the daemon does not stop").hint("homeai daemon status"));
        }
        Ok(true)
    }
}

/// Polls, because nothing signals that a lock has been released.
fn wait_for(timeout: Duration, mut has_happened: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    while !has_happened() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
