//! A scratch home with a house behind a wire tap.

mod bridge;
mod daemon;
mod real_server;
mod serving;
pub mod stand_in;
mod tap;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub use bridge::bridge;
pub use daemon::Daemon;
use demo_house::{House, Server};
use net::{Client, Endpoint, Method, Url};
use serde_json::{Value, json};
pub use tap::{Fault, Tap, serve};

pub const MODELS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/models");

/// The environment of the tools, besides `HOME`.
type Variables = Vec<(String, String)>;

pub struct Home {
    /// In a served run, the daemon and the variables that it has.
    daemon: Mutex<Option<(Daemon, Variables)>>,
    folder: tempfile::TempDir,
    /// Everything that the tools send passes here.
    pub tap: Tap,
    pub admin_token: String,
    pub user_token: String,
    vars: Variables,
    direct: Client,
    _demo: Option<Server>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Finished {
    pub line: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        let live = |name: &str| std::env::var(format!("HOMEAI_LIVE_{name}"));
        match live("URL") {
            Ok(url) => Self::at(&url, live("TOKEN").unwrap(), live("USER_TOKEN").unwrap(), None),
            Err(_) => Self::with_house(House::for_tests()),
        }
    }

    /// A home with a stand-in house of its own, also in the live suite.
    pub fn with_house(house: House) -> Self {
        let demo = Server::start(house).unwrap();
        let (url, admin, user) = (demo.url().to_owned(), demo.admin_token().to_owned(), demo.user_token().to_owned());
        Self::at(&url, admin, user, Some(demo))
    }

    fn at(url: &str, admin_token: String, user_token: String, demo: Option<Server>) -> Self {
        let url = Url::parse(url).unwrap();
        assert!(url.is_loopback(), "tests only ever talk to this machine");
        let tap = Tap::start(url.port());
        let direct = Client::new(Endpoint::new("the house", url));
        let direct = direct.with_header("authorization", &format!("Bearer {admin_token}")).unwrap();
        let vars = [
            ("HA_URL", tap.url()),
            ("HA_TOKEN", admin_token.clone()),
            ("HOMEAI_AUTOSTART", "0".into()),
            ("HOMEAI_DEFAULT_ADDRESSES", "0".into()),
        ];
        let vars = vars.map(|(name, value)| (name.to_owned(), value)).into();
        let (daemon, folder) = (Mutex::default(), tempfile::tempdir().unwrap());
        Self { daemon, folder, tap, admin_token, user_token, vars, direct, _demo: demo }
    }

    /// A home with the real models, which are fetched once into the target folder.
    pub fn with_models() -> Self {
        Self::new().and_models()
    }

    /// The same with a stand-in house of its own.
    pub fn with_models_and_own_house() -> Self {
        Self::with_house(House::for_tests()).and_models()
    }

    fn and_models(self) -> Self {
        let mut home = self;
        for name in ["HF_ENDPOINT", "SSL_CERT_FILE", "SSL_CERT_DIR"] {
            if let Ok(value) = std::env::var(name) {
                home.set(name, &value);
            }
        }
        home.set("HOMEAI_MODEL_DIR", MODELS).ok("memory-ctl model install");
        home
    }

    /// Sets a variable for the commands that follow; an empty one counts as unset.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.vars.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Makes the commands that follow use the token of someone who is not an admin.
    pub fn as_resident(&mut self) -> &mut Self {
        let token = self.user_token.clone();
        self.set("HA_TOKEN", &token)
    }

    pub fn path(&self, place: &str) -> PathBuf {
        self.folder.path().join(place)
    }

    pub fn write(&self, place: &str, text: &str) {
        kit::store::replace(&self.path(place), text.as_bytes()).unwrap();
    }

    pub fn read(&self, place: &str) -> String {
        std::fs::read_to_string(self.path(place)).unwrap()
    }

    /// Writes the settings file.
    pub fn configure(&self, text: &str) {
        self.write(kit::settings::OWN_FILE, text);
    }

    /// A command line, split as a shell would, with nothing of this process's environment.
    pub fn command(&self, line: &str) -> Command {
        self.keep_daemon_for_served_run();
        self.unserved_command(line)
    }

    fn unserved_command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        // CI names the installed, static binary here.
        let binary = std::env::var("HOMEAI_TEST_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_homeai").to_owned());
        let mut command = Command::new(binary);
        command.arg0(&words[0]).args(&words[1..]).stdin(Stdio::null());
        command.env_clear().env("HOME", self.folder.path()).envs(self.vars.iter().cloned());
        command
    }

    pub fn run(&self, line: &str) -> Finished {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            line: line.into(),
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs a command that has to succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Finished {
        self.run(line).exits(0)
    }

    /// Runs a command that has to end with `code` without having sent any write.
    #[track_caller]
    pub fn refused(&self, line: &str, code: i32) -> Finished {
        self.tap.take();
        let ran = self.run(line).exits(code);
        assert_eq!(self.tap.take().writes, Vec::<Value>::new(), "{ran:#?}");
        ran
    }

    /// Calls a service behind the tools' back.
    #[track_caller]
    pub fn call(&self, service: &str, data: Value) {
        let reply =
            self.direct.send(Method::POST, &format!("/api/services/{}", service.replace('.', "/")), &data).unwrap();
        assert_eq!(reply.status, 200, "{service} {data}");
    }

    /// Turns entities on or off behind the tools' back.
    #[track_caller]
    pub fn turn(&self, state: &str, entities: &[&str]) {
        self.call(&format!("homeassistant.turn_{state}"), json!({"entity_id": entities}));
    }

    /// Reads from the house behind the tools' back.
    pub fn get(&self, path: &str) -> Value {
        self.direct.get(path).unwrap().json().unwrap_or_default()
    }

    /// Changes the house's configuration behind the tools' back.
    pub fn send(&self, method: Method, path: &str, body: &Value) -> Value {
        self.direct.send(method, path, body).unwrap().json().unwrap_or_default()
    }

    pub fn state(&self, entity: &str) -> Value {
        self.get(&format!("/api/states/{entity}"))["state"].take()
    }

    /// The id of an entity's device.
    pub fn device_of(&self, entity: &str) -> String {
        let settings =
            kit::env::Env::at(self.path("nowhere")).with("HA_URL", &self.tap.url()).with("HA_TOKEN", &self.admin_token);
        let mut house = hass::House::new(&kit::settings::Settings::load(settings).unwrap()).unwrap();
        house.with_facts(|facts| Ok(facts.entry(entity).and_then(|entry| entry.device_id.clone()))).unwrap().unwrap()
    }

    pub fn attribute(&self, entity: &str, name: &str) -> Value {
        self.get(&format!("/api/states/{entity}"))["attributes"][name].take()
    }
}

/// Waits for something that is bound to happen.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}{}", self.line, self.stdout, self.stderr);
        self
    }

    /// Checks that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{} does not say {text:?}:\n{}", self.line, self.stderr);
        self
    }

    /// Checks that stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{} does not print {text:?}:\n{}", self.line, self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// One column of piped output.
    pub fn column(&self, n: usize) -> Vec<&str> {
        self.stdout.lines().map(|line| line.split('\t').nth(n).unwrap_or_default()).collect()
    }

    /// The entities and outcomes of a write's piped output, as `light.porch changed`, sorted.
    pub fn outcomes(&self) -> Vec<String> {
        let mut all: Vec<_> =
            self.column(0).iter().zip(self.column(3)).map(|(id, outcome)| format!("{id} {outcome}")).collect();
        all.sort();
        all
    }
}
