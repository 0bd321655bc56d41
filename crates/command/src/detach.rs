//! Starting homeai again, as a process that outlives this one.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use kit::env::Env;
use kit::{Error, Kind, Result};

/// The variable that makes a command run in its own process, although a daemon would serve it.
pub const DIRECT: &str = "HOMEAI_DIRECT";

/// Starts the command `words`, whose first is a program's name, with `input` as its standard input. It gets a process
/// group of its own and none of our streams, so that a runtime neither waits for it nor ends it along with us.
pub fn start<'a>(env: &Env, words: impl IntoIterator<Item = &'a str>, input: &str) -> Result<()> {
    start_binary(&std::env::current_exe().map_err(not_started)?, env, words, input)
}

/// As [`start`], with another copy of homeai.
pub fn start_binary<'a>(binary: &Path, env: &Env, words: impl IntoIterator<Item = &'a str>, input: &str) -> Result<()> {
    let (mut command, mut words) = (env.for_caller(env.caller().for_later()).command(binary), words.into_iter());
    command.arg0(words.next().unwrap_or_default()).args(words).process_group(0).stdin(Stdio::piped());
    let mut child = command.spawn().map_err(not_started)?;
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()));
    // A long-lived caller would otherwise collect zombies.
    std::thread::spawn(move || child.wait());
    written.map_err(not_started)
}

fn not_started(error: std::io::Error) -> Error {
    Kind::Failed.error(format!("cannot start a background process: {error}"))
}
