//! homeai's own commands, run as the real binary in a scratch home.

// Clippy allows this in tests, but not in their helpers.
#![allow(clippy::unwrap_used)]
#![allow(clippy::disallowed_methods, reason = "a test is an entry point")]

mod connect;
mod demo;
mod doctor;
mod install;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const HOMEAI: &str = env!("CARGO_BIN_EXE_homeai");
const SYSTEM_PATH: &str = "/usr/bin:/bin";

/// A folder that serves as the home, the working folder and the place of temporary files.
struct Scratch {
    root: PathBuf,
    _folder: TempDir,
}

#[derive(Debug)]
struct Finished {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    fn path(&self, place: &str) -> PathBuf {
        self.root.join(place)
    }

    fn write(&self, place: &str, text: &str, mode: u32) {
        let path = self.path(place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    fn read(&self, place: &str) -> String {
        fs::read_to_string(self.path(place)).unwrap()
    }

    /// Every file and link, by its place.
    fn files(&self) -> Vec<String> {
        let listing = run(&mut self.command("find", &[".", "!", "-type", "d"])).stdout;
        let mut files: Vec<_> = listing.lines().map(|line| line.trim_start_matches("./").to_owned()).collect();
        files.sort();
        files
    }

    fn command(&self, program: impl AsRef<Path>, words: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(words).current_dir(&self.root).env_clear();
        command.env("HOME", &self.root).env("TMPDIR", &self.root).env("PATH", SYSTEM_PATH);
        command
    }

    fn homeai(&self, words: &[&str]) -> Finished {
        run(&mut self.command(HOMEAI, words))
    }

    /// `PATH`, with some of the scratch's folders in front.
    fn search_path(&self, folders: &[&str]) -> String {
        folders.iter().map(|folder| format!("{}:", self.path(folder).display())).collect::<String>() + SYSTEM_PATH
    }
}

fn run(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Finished {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {self:#?}");
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
