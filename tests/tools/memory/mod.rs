//! `memory-ctl`.

mod meaning;
mod notes;
mod ollama;
mod stores;

use std::path::{Path, PathBuf};

use crate::support::Home;

const GENERAL: &str = "homeai-data/memories/general.json";

/// Stores a general memory, and returns its id.
fn add(home: &Home, text: &str) -> String {
    home.ok(&kit::text::command_line(["memory-ctl", "add", "general", text])).column(0)[0].into()
}

/// What a search finds, best first.
#[track_caller]
fn found(home: &Home, arguments: &str) -> Vec<String> {
    home.ok(&format!("memory-ctl search {arguments}")).column(3).into_iter().map(Into::into).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Adds `count` memories at once, and checks that each is there with an id of its own.
fn add_at_once(home: &Home, count: usize) {
    let start = |n| home.command(&format!("memory-ctl add general 'Parcel {n} is in locker {n}'"));
    std::thread::scope(|scope| {
        for mut command in (0..count).map(start) {
            scope.spawn(move || assert!(command.output().unwrap().status.success()));
        }
    });
    let listed = home.ok("memory-ctl list");
    for column in [0, 3] {
        assert_eq!(listed.column(column).iter().collect::<std::collections::HashSet<_>>().len(), count);
    }
}

fn assert_private_and_without(home: &Home, word: &str) {
    use std::os::unix::fs::PermissionsExt;
    for path in files_in(&home.path("")).into_iter().filter(|path| path.is_file()) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(word), "{path:?}");
    }
}
