//! `agent-ctl`. The models and Slack are stand-ins that refuse what the published protocols forbid; `real` has Ollama.

mod bridge;
mod chat;
mod confirming;
mod faults;
mod hooks;
pub mod model;
mod privacy;
mod real;
mod scheduled;
mod secrets;
mod slack;
mod slack_server;
mod turns;
mod voice;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Home, eventually};

const UNLOCK: &str = "ha-ctl unlock lock.front_door";

/// A home whose bed light is off and whose front door is locked.
fn quiet(home: Home) -> Home {
    home.turn("off", &["light.bed_light"]);
    home.call("lock.lock", json!({"entity_id": "lock.front_door"}));
    eventually("the door is locked", || home.state("lock.front_door") == "locked");
    home.tap.take();
    home
}

impl Home {
    /// The services that have been called since this was last asked.
    fn sent(&self) -> Vec<String> {
        let name = |call: &Value| format!("{}.{}", call["domain"].as_str().unwrap(), call["service"].as_str().unwrap());
        self.tap.take().writes.iter().map(name).collect()
    }
}

/// A server of ours, which ends with the test.
struct Running {
    child: Child,
    stderr: Arc<Mutex<String>>,
}

impl Running {
    fn start(home: &Home, line: &str) -> Self {
        let mut child = home.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (lines, stderr) = (BufReader::new(child.stderr.take().unwrap()).lines(), Arc::<Mutex<String>>::default());
        let shared = stderr.clone();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| *shared.lock().unwrap() += &(line + "\n"))
        });
        Self { child, stderr }
    }

    /// Waits until it has said `text`, and returns the rest of that line.
    #[track_caller]
    fn says(&self, text: &str) -> String {
        eventually(text, || self.stderr.lock().unwrap().contains(text));
        self.stderr.lock().unwrap().split_once(text).unwrap().1.lines().next().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            std::io::Write::write_all(&mut std::io::stderr(), self.stderr.lock().unwrap().as_bytes()).unwrap();
        }
    }
}
