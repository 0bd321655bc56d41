//! Reminders, `schedule-ctl` and the daemon, on the real clock. The engine's own tests turn a clock of theirs.

mod daemon;
mod failures;
mod jobs;
mod reminders;
mod speech;

use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Home, bridge};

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
