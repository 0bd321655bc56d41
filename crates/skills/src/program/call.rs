//! Calling a program: a script with arguments, or a module's function through an adapter.

use std::process::Command;
use std::time::Duration;

use kit::env::Env;
use kit::{Error, Kind, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Program;
use super::big_numbers;
use super::process::{self, ProcessExit};
use crate::requirements::ProgramFinder;

const NODE_ADAPTER: &str = include_str!("adapter.mjs");
/// Python would look for modules in the working directory first, and a `json.py` there is none of the skill's.
const PYTHON_ADAPTER: &str = concat!("import sys; sys.path[:] = filter(None, sys.path)\n", include_str!("adapter.py"));
const TYPEBOX: &str = include_str!("typebox.mjs");

/// What a program gave back.
#[derive(Debug)]
pub struct ProgramOutput {
    /// What a script printed, as text, or what a function returned.
    pub value: Value,
    /// What it said besides.
    pub remarks: String,
    /// Why it failed, if it did.
    pub failure: Option<Error>,
}

/// The last line that an adapter prints.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Value(Value),
    Error(Error),
}

impl Program {
    /// Runs it for a skill.
    pub(crate) fn call(&self, env: &Env, words: &[String], limit: Duration) -> Result<ProgramOutput> {
        if self.is_module("tools") {
            self.through_node(env, request(words, big_numbers::JAVASCRIPT)?, limit)
        } else if self.has_execute() && !words.is_empty() {
            let mut python = self.command(env)?;
            // -B: a cache in the folder would look like a local edit.
            python.args(["-B", "-c", PYTHON_ADAPTER]).arg(&self.path);
            process::run(&mut python, request(words, big_numbers::PYTHON)?.to_string(), limit).map(reply)
        } else if self.has_execute() {
            Err(Kind::Usage.error("name an action").hint("`skill-ctl describe` shows the skill's instructions"))
        } else {
            self.as_script(env, words, String::new(), limit)
        }
    }

    /// Runs it for a hook.
    pub(crate) fn notify(&self, env: &Env, event: &Value, limit: Duration) -> Result<ProgramOutput> {
        if self.is_module("handler") {
            self.through_node(env, json!({ "event": event }), limit)
        } else {
            self.as_script(env, &[], format!("{event}\n"), limit)
        }
    }

    fn as_script(&self, env: &Env, words: &[String], input: String, limit: Duration) -> Result<ProgramOutput> {
        let mut command = self.command(env)?;
        command.args(self.interpreter.first().map(|_| &self.path)).args(words).env("PYTHONDONTWRITEBYTECODE", "1");
        let ProcessExit { status, stdout, stderr } = process::run(&mut command, input, limit)?;
        let failure = match status {
            Ok(status) if status.success() => None,
            Ok(status) => Some(Kind::Failed.error(format!("it ended with {status}"))),
            Err(stopped) => Some(stopped),
        };
        Ok(ProgramOutput { value: stdout.into(), remarks: stderr, failure })
    }

    fn through_node(&self, env: &Env, mut request: Value, limit: Duration) -> Result<ProgramOutput> {
        request["typebox"] = TYPEBOX.into();
        let mut node = self.command(env)?;
        node.args(["--no-warnings", "--input-type=module", "--eval", NODE_ADAPTER]).arg(&self.path);
        process::run(&mut node, request.to_string(), limit).map(reply)
    }

    /// The interpreter with its options, or the program itself.
    fn command(&self, env: &Env) -> Result<Command> {
        if let Some(name) = self.missing_interpreter(env, &ProgramFinder::default()) {
            return Err(Kind::Failed.error(format!("it lacks {name}")).hint("install that, or put it on PATH"));
        }
        let mut command = self.interpreter.first().map_or_else(|| env.command(&self.path), |name| env.command(name));
        // Python would keep what it prints in a buffer, which is lost if the script is stopped.
        command.args(self.interpreter.iter().skip(1)).env("PYTHONUNBUFFERED", "1");
        Ok(command)
    }
}

/// An action, followed by JSON objects or `name=value`. `typed` keeps each value as it was typed, for a text field.
fn request(words: &[String], largest: u64) -> Result<Value> {
    let (mut params, mut typed) = (Map::new(), Map::new());
    for word in words.iter().skip(1) {
        let bad = |why: String| Kind::Usage.error(why).hint("give parameters as name=value, or as one JSON object");
        if word.trim_start().starts_with('{') {
            let object = big_numbers::parse(word, largest).map_err(|it| bad(format!("that is not JSON: {it}")))?;
            params.extend(object.as_object().cloned().unwrap_or_default());
        } else {
            let (name, text) = word.split_once('=').ok_or_else(|| bad(format!("{word:?} is no parameter")))?;
            params.insert(name.into(), big_numbers::parse(text, largest).unwrap_or_else(|_| text.into()));
            typed.insert(name.into(), text.into());
        }
    }
    Ok(json!({"action": words.first(), "params": params, "typed": typed}))
}

fn reply(ProcessExit { status, stdout, stderr }: ProcessExit) -> ProgramOutput {
    let status = match status {
        Ok(status) => status,
        Err(stopped) => return ProgramOutput { value: Value::Null, remarks: stdout + &stderr, failure: Some(stopped) },
    };
    let (printed, last) = stdout.rsplit_once('\n').unwrap_or(("", &stdout));
    let (value, failure, printed) = match serde_json::from_str(last) {
        Ok(Reply::Value(value)) => {
            let failure = admitted_failure(&value);
            (value, failure, printed)
        }
        Ok(Reply::Error(error)) => (Value::Null, Some(error), printed),
        Err(_) => (Value::Null, Some(Kind::Failed.error(format!("it gave no result ({status})"))), &*stdout),
    };
    ProgramOutput { value, remarks: format!("{printed}{stderr}"), failure }
}

/// Many actions do not raise their failure, but return `{"success": false}`.
fn admitted_failure(value: &Value) -> Option<Error> {
    let why = value["error"].as_str().or(value["message"].as_str()).unwrap_or("it reports no success");
    (value["success"] == false).then(|| Kind::Failed.error(why.to_owned()))
}
