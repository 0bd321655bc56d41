//! Reminders, `schedule-ctl` and the daemon, on the real clock. The engine's own tests turn a clock of theirs.

mod daemon;
mod failures;
mod jobs;
mod reminders;
mod speech;

use std::process::{Child, Stdio};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Home, bridge, eventually};

/// A daemon that ends with the test.
pub struct Daemon(Child);

impl Daemon {
    pub fn start(home: &Home) -> Self {
        Self(home.command("homeai daemon").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn running(home: &Home) -> Self {
        let daemon = Self::start(home);
        eventually("the daemon runs", || home.run("homeai daemon status --json").json()["pid"].is_number());
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A home whose speech goes to a bridge.
fn listening_home() -> (Home, Receiver<Value>) {
    let (home, (settings, heard)) = (Home::new(), bridge(|| 200));
    home.configure(&format!("timezone = 'Europe/Berlin'\n{settings}"));
    (home, heard)
}

#[track_caller]
fn next_text(heard: &Receiver<Value>) -> String {
    heard.recv_timeout(Duration::from_secs(30)).unwrap()["text"].as_str().unwrap().to_owned()
}
