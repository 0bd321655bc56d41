//! Agents with a key, and approval by the owner.

mod approval;
mod commands;
mod listener;
mod mcp;
mod phones;
mod setup;
mod whole_table;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use net::{Client, Endpoint, Url};
use serde_json::Value;

use crate::support::{Finished, Home};

const DOOR: &str = "lock.front_door";
const UNLOCK: &str = "ha-ctl unlock lock.front_door --force";

/// A home whose daemon listens for keys.
struct Owner {
    home: Home,
    daemon: Child,
    url: String,
}

/// An agent that has an address, a key and an empty home folder.
struct Agent<'a> {
    owner: &'a Owner,
    key: String,
    folder: tempfile::TempDir,
}

impl Owner {
    /// With a stand-in house of its own. `settings` begin within `[daemon]`.
    fn new(settings: &str) -> Self {
        Self::of(Home::with_house(demo_house::House::for_tests()), settings)
    }

    fn of(home: Home, settings: &str) -> Self {
        // The test starts the daemon itself.
        let home = if std::env::var_os("HOMEAI_TEST_SERVED").is_some() { home.direct() } else { home };
        home.configure(&format!("timezone = 'UTC'\n[daemon]\nlisten = '127.0.0.1:0'\n{settings}"));
        let (daemon, url) = start_daemon(&home);
        Self { home, daemon, url }
    }

    fn restart(&mut self) {
        let _ = (self.daemon.kill(), self.daemon.wait());
        (self.daemon, self.url) = start_daemon(&self.home);
    }

    /// An agent with a new key.
    fn agent(&self, name: &str) -> Agent<'_> {
        self.agent_with(self.home.ok(&format!("homeai key add {name}")).stdout.trim())
    }

    fn agent_with(&self, key: &str) -> Agent<'_> {
        Agent { owner: self, key: key.into(), folder: tempfile::tempdir().unwrap() }
    }

    fn request(&self, id: &str) -> Value {
        self.home.ok(&format!("homeai approvals show {id} --json")).json()
    }

    fn requests(&self) -> Vec<Value> {
        self.home.ok("homeai approvals list --json").json().as_array().unwrap().clone()
    }

    /// The id of the one request that is pending, once there is one.
    fn pending(&self) -> String {
        let find = || self.requests().into_iter().find(|request| request["state"] == "pending");
        crate::support::eventually("the owner is asked", || find().is_some());
        find().unwrap()["id"].as_str().unwrap().into()
    }

    /// The services that were called since this was last asked. No phone may be listened to meanwhile.
    fn sent(&self) -> Vec<String> {
        let name = |call: &Value| {
            format!("{}.{}", call["domain"].as_str().unwrap_or(""), call["service"].as_str().unwrap_or(""))
        };
        self.home.tap.take().writes.iter().map(name).collect()
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let _ = (self.daemon.kill(), self.daemon.wait());
    }
}

/// Returns the daemon with the address that it has got.
fn start_daemon(home: &Home) -> (Child, String) {
    let mut daemon = home.command("homeai daemon").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(daemon.stderr.take().unwrap()).lines().map_while(Result::ok);
    let first = lines.next().unwrap();
    let (_, url) = first.split_once("listening for keys at ").unwrap_or_else(|| panic!("{first}"));
    std::thread::spawn(move || lines.count());
    (daemon, url.into())
}

impl Agent<'_> {
    fn command(&self, line: &str) -> Command {
        let mut command = self.owner.home.command(line);
        command.env_clear().env("HOME", self.folder.path()).current_dir(self.folder.path());
        command.env("HOMEAI_URL", &self.owner.url).env("HOMEAI_KEY", &self.key);
        command
    }

    fn run(&self, line: &str) -> Finished {
        finish(line, &mut self.command(line))
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Finished {
        self.run(line).exits(0)
    }

    /// Runs a command that asks the owner and does not wait. Returns the request's id.
    #[track_caller]
    fn asks(&self, line: &str) -> String {
        let ran = self.run(&format!("{line} --no-wait --json")).exits(3);
        let error = &serde_json::from_str::<Value>(&ran.stderr).unwrap()["error"];
        assert!(error["hint"].as_str().unwrap().contains("homeai approvals show"), "{error}");
        error["approval"].as_str().unwrap().into()
    }

    fn http(&self) -> Client {
        let client = Client::new(Endpoint::new("the daemon", Url::parse(&self.owner.url).unwrap()));
        client.with_header("authorization", &format!("Bearer {}", self.key)).unwrap()
    }
}

fn finish(line: &str, command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished {
        line: line.into(),
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn routine(name: &str, commands: &[&str]) -> String {
    let steps: Value = commands.iter().map(|command| serde_json::json!({"type": "command", "cmd": command})).collect();
    format!("routine-ctl create-routine {name} --force --steps '{steps}'")
}
