//! Starting homeai again, as a process that outlives this one.

use std::os::unix::process::CommandExt;
use std::path::Path;

use kit::env::Env;
use kit::{Caller, Error, Kind, Result};

/// Starts the command `words`, whose first is a program's name. It gets a process group of its own and none of our
/// streams, so that a runtime neither waits for it nor ends it along with us.
pub(crate) fn start<'a>(env: &Env, words: impl IntoIterator<Item = &'a str>) -> Result<()> {
    start_binary(&std::env::current_exe().map_err(not_started)?, env, words)
}

/// As [`start`], with another copy of homeai.
pub(crate) fn start_binary<'a>(binary: &Path, env: &Env, words: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let (mut command, mut words) = (env.command(binary), words.into_iter());
    command.arg0(words.next().unwrap_or_default()).args(words).process_group(0).env_remove(Caller::SHELL);
    let mut child = command.spawn().map_err(not_started)?;
    // A long-lived caller would otherwise collect zombies.
    std::thread::spawn(move || child.wait());
    Ok(())
}

fn not_started(error: std::io::Error) -> Error {
    Kind::Failed.error(format!("cannot start a background process: {error}"))
}
