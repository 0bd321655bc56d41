//! The bundled hook `command-logger`.

use kit::env::Env;
use kit::{Error, Result, store};
use serde_json::{Map, Value};

pub(super) const NAME: &str = "command-logger";

/// The fields that hold nothing of what a user said.
const KEPT: [&str; 9] = ["timestamp", "event", "command", "agent", "entities", "job", "mode", "character", "exit_code"];

pub(super) fn log(env: &Env, event: &Value) -> Result<()> {
    let kept = |name: &&str| Some(((*name).to_owned(), event.get(name).filter(|value| !value.is_null())?.clone()));
    let line = output::json(&KEPT.iter().filter_map(kept).collect::<Map<_, _>>(), false)? + "\n";
    let path = env.data_dir().join("logs/commands.log");
    store::append_lines(&store::open_log(&path)?, &line).map_err(|error| Error::file("write", &path, error))
}
