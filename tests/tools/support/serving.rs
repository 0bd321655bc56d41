//! Running a home's commands through a daemon.

use std::process::Command;

use access::Caller;
use serde_json::Value;

use super::daemon::Daemon;
use super::{Home, eventually};

impl Home {
    /// Starts a daemon, and does not wait for it.
    pub fn start_daemon(&self) -> Daemon {
        Daemon::spawn(self.owners_command("homeai daemon"))
    }

    /// Starts a daemon, and waits until it has built its mirror or has failed to.
    pub fn serve(&self) -> Daemon {
        let daemon = self.start_daemon();
        eventually("the daemon has tried to connect", || {
            let mirror = &self.daemon_status()["mirror"];
            mirror["connected"] == true || mirror["problem"].as_str().is_some_and(|why| why != "it is connecting")
        });
        daemon
    }

    pub fn daemon_status(&self) -> Value {
        let output = self.owners_command("homeai daemon status --json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn commands_served(&self) -> u64 {
        self.daemon_status()["commands_served"].as_u64().unwrap()
    }

    /// Waits until the mirror has all that has happened so far. Asking for an unknown entity makes it ping.
    pub fn catch_up(&self) {
        self.owners_command("ha-ctl state light.not_in_this_house").output().unwrap();
    }

    /// For a test of what only a process of its own does.
    pub fn direct(mut self) -> Self {
        self.set("HOMEAI_DIRECT", "1");
        *self.daemon.get_mut().unwrap() = None;
        self
    }

    /// With `HOMEAI_TEST_SERVED` set, every command finds a daemon that has the home's present variables.
    pub(super) fn keep_daemon_for_served_run(&self) {
        let mut vars = self.vars.clone();
        vars.retain(|(name, _)| !Caller::VARIABLES.contains(&name.as_str()));
        if std::env::var_os("HOMEAI_TEST_SERVED").is_none() || vars.iter().any(|(name, _)| name == "HOMEAI_DIRECT") {
            return;
        }
        let mut daemon = self.daemon.lock().unwrap();
        if daemon.as_ref().is_none_or(|(_, own)| *own != vars) {
            *daemon = None;
            *daemon = Some((self.serve(), vars));
            assert_eq!(self.daemon_status()["not_served"], Value::Null);
        }
        if self.tap.has_mirror() {
            self.catch_up();
        }
    }

    fn owners_command(&self, line: &str) -> Command {
        let mut command = self.unserved_command(line);
        for name in Caller::VARIABLES {
            command.env_remove(name);
        }
        command
    }
}
