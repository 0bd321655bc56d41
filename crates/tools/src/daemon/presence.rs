//! The lock that makes one daemon the daemon of a data folder, and what it says about itself there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use kit::env::Env;
use kit::{Error, Kind, Result, store};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::needs;

/// The lock file of a data folder's daemon.
pub struct Presence(PathBuf);

/// A running daemon. One that has only just started has not filled this in yet.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Running {
    /// Its process id.
    pub pid: Option<i32>,
    /// When it started.
    pub since: Option<DateTime<Utc>>,
    home: Option<PathBuf>,
    /// Its variables, with secrets blanked.
    variables: BTreeMap<String, String>,
}

impl Running {
    /// Its environment, as far as settings go.
    pub(super) fn env(&self) -> Option<Env> {
        Some(self.variables.iter().fold(Env::at(self.home.clone()?), |env, (name, value)| env.with(name, value)))
    }
}

impl Presence {
    /// That of the data folder in force.
    pub fn of(env: &Env) -> Self {
        Self(env.data_dir().join(".daemon.lock"))
    }

    /// Whether the file is there. It goes with its folder, as that of a demo does.
    pub fn is_possible(&self) -> bool {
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

    /// Becomes the daemon, for as long as the returned file is open.
    pub(super) fn take(&self, env: &Env) -> Result<File> {
        let mut file = store::open_append(&self.0)?;
        // Whoever only looks holds the lock for a moment too.
        if !wait_for(Duration::from_millis(500), || file.try_lock().is_ok()) {
            let error = Kind::Failed.error(format!("a daemon is running already for {}", env.data_dir().display()));
            return Err(error.hint("homeai daemon status"));
        }
        let pid = i32::try_from(std::process::id()).ok();
        let about =
            Running { pid, since: Some(Utc::now()), home: Some(env.home().into()), variables: needs::outline(env) };
        let text = kit::output::json(&about, false)?;
        file.set_len(0)
            .and_then(|()| file.write_all(text.as_bytes()))
            .map_err(|error| Error::file("write", &self.0, error))?;
        Ok(file)
    }

    /// Stops the daemon and waits for it to end. Returns whether there was one.
    pub fn stop(&self) -> Result<bool> {
        let mut was_running = false;
        let has_ended = || {
            let running = self.running();
            if let Some(pid) = running.as_ref().and_then(|running| Pid::from_raw(running.pid?)).filter(|_| !was_running)
            {
                // It may have ended just now.
                let _ = kill_process(pid, Signal::TERM);
                was_running = true;
            }
            running.is_none()
        };
        if !wait_for(Duration::from_secs(6), has_ended) {
            return Err(Kind::Failed.error("the daemon does not stop").hint("homeai daemon status"));
        }
        Ok(was_running)
    }
}

/// A lock gives no word when it is let go.
fn wait_for(patience: Duration, mut has_happened: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + patience;
    while !has_happened() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
