//! What is kept on disk: its formats and limits, and writes that are cut short.

mod crashes;
mod faults;
mod formats;
mod full_disk;
mod limits;
mod rotation;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use demo_house::House;

use crate::support::Home;

/// The contents of every file under a folder, by its path in there.
type Files = BTreeMap<PathBuf, Vec<u8>>;

fn files_in(root: &Path) -> Files {
    let (mut files, mut paths) = (Files::new(), vec![root.to_owned()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(kit::store::list(&path).unwrap());
        } else {
            files.insert(path.strip_prefix(root).unwrap().into(), fs::read(&path).unwrap());
        }
    }
    files
}

/// Makes a folder hold these files and nothing else.
fn lay_out(root: &Path, files: &Files) {
    let _ = fs::remove_dir_all(root);
    fs::create_dir(root).unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), bytes).unwrap();
    }
}

/// One of the two folders that `write-sample` wrote.
fn sample(folder: &str) -> Files {
    files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools/stored").join(folder))
}

/// A home with the sample's data, apart from the write that was left unfinished.
fn furnished_home() -> Home {
    let home = Home::with_house(House::for_tests());
    let mut data = sample("sample");
    data.retain(|path, _| !path.starts_with(".sending"));
    lay_out(&home.path("homeai-data"), &data);
    home.configure("timezone = 'Europe/Berlin'\n");
    home
}

/// Runs a command line in the home folder, as the last arguments of the program `wrapper`.
fn run_under(wrapper: &[&str], home: &Home, line: &str) -> Output {
    let inner = home.command(&format!("homeai {line}"));
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(inner.get_program()).args(inner.get_args());
    command.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = command.current_dir(home.path("")).stdin(Stdio::null()).output();
    output.unwrap_or_else(|error| panic!("cannot run {}: {error}", wrapper[0]))
}

/// Runs a command line after a shell has set its limits.
fn run_within(limits: &str, home: &Home, line: &str) -> Output {
    run_under(&["sh", "-c", &format!("ulimit -c 0; {limits}; exec \"$@\""), "sh"], home, line)
}
