//! Doing to the real Home Assistant what its owner or a fault would.

use std::process::Command;

use net::Url;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::Home;
use super::stand_in::live;

/// The server's process, stopped until this is dropped.
pub struct Frozen(Pid);

impl Drop for Frozen {
    fn drop(&mut self) {
        kill_process(self.0, Signal::CONT).unwrap();
    }
}

impl Home {
    /// Sends a WebSocket command as an admin, behind the tools' back, and returns its result.
    #[track_caller]
    pub fn ask(&self, mut command: Value) -> Value {
        let address = live("URL").replace("http", "ws") + "/api/websocket";
        let (mut socket, _) = tungstenite::connect(address).unwrap();
        command["id"] = 1.into();
        for message in [json!({"type": "auth", "access_token": self.admin_token}), command.clone()] {
            socket.send(message.to_string().into()).unwrap();
        }
        loop {
            let mut reply: Value = serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
            if reply["type"] == "result" {
                assert_eq!(reply["success"], true, "{command}: {reply}");
                return reply["result"].take();
            }
        }
    }

    pub fn freeze_server(&self) -> Frozen {
        let exports = server_script("env");
        let pid = exports.lines().find_map(|line| line.strip_prefix("export HOMEAI_LIVE_PID=")).unwrap();
        let pid = Pid::from_raw(pid.parse().unwrap()).unwrap();
        kill_process(pid, Signal::STOP).unwrap();
        Frozen(pid)
    }

    /// Restarts the server, and waits until its house is complete again.
    pub fn restart_server(&self) {
        server_script("stop");
        server_script("start");
    }
}

/// Runs `live/home-assistant` on the suite's server, and returns what it prints.
fn server_script(verb: &str) -> String {
    let port = format!("--port={}", Url::parse(&live("URL")).unwrap().port());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/live/home-assistant");
    let output = Command::new(script).args([verb, &port]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
