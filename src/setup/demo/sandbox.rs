//! A served house and a scratch home, and the running of programs inside them.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{env, fs};

use demo_house::{House, Server};
use kit::{Error, Result};
use rustix::process::{Pid, Signal, kill_process};
use serde::Serialize;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use crate::programs;

/// The prefixes of the variables that point to the user's own settings, data or servers.
const PRIVATE_PREFIXES: &[&str] = &[
    "HA_",
    "HASS_",
    "HOMEAI_",
    "N8N_",
    "GITEA_",
    "GAZE_",
    "OLLAMA_",
    "ANTHROPIC_",
    "OPENAI_",
    "SLACK_",
    "OPENCLAW_GATEWAY_",
    "DOCKER_",
    "XDG_",
];
/// These name a shell's own files. Its start-up files would set the others again.
const SHELL_FILES: &[&str] = &["BASH_ENV", "ENV", "HISTFILE", "ZDOTDIR"];

const BIN: &str = ".local/bin";

/// Set for everything that runs inside the demo.
pub const VARIABLE: &str = "HOMEAI_DEMO";

/// A command line that was run, and its exit status.
#[derive(Serialize)]
pub(super) struct Run {
    pub command: String,
    pub status: u8,
}

/// Dropping it stops the house and its daemon, and removes the home.
pub(super) struct Sandbox {
    server: Server,
    home: TempDir,
    /// Signals are caught and handed on, so that this process lives to clean up.
    signals: Signals,
    stopped_by: Option<i32>,
}

impl Sandbox {
    pub fn start(house: House) -> anyhow::Result<Self> {
        let binary = programs::binary()?;
        let signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let home = tempfile::Builder::new().prefix("homeai-demo-").tempdir()?;
        let bin = home.path().join(BIN);
        fs::create_dir_all(&bin)?;
        for name in programs::names() {
            symlink(&binary, bin.join(name))?;
        }
        Ok(Self { server: Server::start(house)?, home, signals, stopped_by: None })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The exit status to end with, if a signal has asked the demo to stop.
    pub fn interruption(&self) -> Option<u8> {
        self.stopped_by.map(status_of_signal)
    }

    /// Runs a program to its end, on our own streams unless it is to be silent.
    pub fn run(&mut self, words: &[impl AsRef<str>], is_silent: bool) -> Result<Run> {
        let mut words_left = words.iter().map(AsRef::as_ref);
        let program = words_left.next().unwrap_or_default();
        let mut command = self.command(program)?;
        if is_silent {
            command.stdout(Stdio::null()).stderr(Stdio::null());
        }
        let ended = command.args(words_left).spawn().and_then(|child| self.wait(child));
        let ended = ended.map_err(|error| Error::file("run", Path::new(program), error))?;
        let status = ended.signal().map_or_else(|| ended.code().map_or(1, |code| code as u8), status_of_signal);
        Ok(Run { command: kit::text::command_line(words), status })
    }

    #[expect(clippy::disallowed_methods, reason = "a shell inherits even the variables that are not UTF-8")]
    fn command(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(program);
        command.env_clear().envs(env::vars_os().filter(|(name, _)| !is_private(name)));
        command.env("HOME", self.home()).env("PATH", self.search_path()?);
        command.env("HA_URL", self.server.url()).env("HA_TOKEN", self.server.admin_token());
        command.env(VARIABLE, "1").env("HOMEAI_DEFAULT_ADDRESSES", "0");
        Ok(command)
    }

    #[expect(clippy::disallowed_methods, reason = "a folder on PATH need not be UTF-8")]
    fn search_path(&self) -> Result<OsString> {
        let outer = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let bin: PathBuf = self.home().join(BIN);
        env::join_paths([bin.clone()].into_iter().chain(env::split_paths(&outer)))
            .map_err(|error| Error::file("search", &bin, error).hint("set TMPDIR to another folder"))
    }

    fn wait(&mut self, mut child: Child) -> io::Result<ExitStatus> {
        loop {
            for signal in self.signals.wait().filter(|signal| *signal != SIGCHLD) {
                self.stopped_by = Some(signal);
                // A terminal sends its keys' signals to the child too, and a second Ctrl-C would cut its clean-up short.
                let has_it = matches!(signal, SIGINT | SIGQUIT) && io::stderr().is_terminal();
                if let Some(signal) = Signal::from_named_raw(signal).filter(|_| !has_it) {
                    // It may have ended just now.
                    let _ = kill_process(Pid::from_child(&child), signal);
                }
            }
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
        }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // One that does not stop ends by itself once its folder is gone.
        let _ = server::daemon::DaemonFiles::of(&kit::env::Env::at(self.home())).stop();
    }
}

fn is_private(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    PRIVATE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || SHELL_FILES.contains(&&*name)
}

/// What a shell reports for a program that a signal ended.
fn status_of_signal(signal: i32) -> u8 {
    (128 + signal) as u8
}
