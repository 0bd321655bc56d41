//! One step of a routine, from its JSON.

use std::time::Duration;

use command::{Invocation, Tool, Tools};
use kit::{Error, Kind, Result};
use language::names::closest;
use serde_json::Value;

const LONGEST_DELAY: Duration = Duration::from_secs(24 * 3600);

/// What a step does.
pub enum Step {
    /// Waits this long.
    Delay(Duration),
    /// Runs a command of one of the tools.
    Command(Box<Invocation>),
}

impl Step {
    /// Reads a step. An error names the field.
    pub fn read(step: &Value, tools: Tools) -> Result<Self> {
        let fields =
            step.as_object().ok_or_else(|| usage(r#"expected an object such as {"type": "delay", "seconds": 2}"#))?;
        let text = |name: &str| match fields.get(name) {
            Some(Value::String(text)) if !text.trim().is_empty() => Ok(text.as_str()),
            Some(_) => Err(usage(format!("`{name}` must be a text that is not empty"))),
            None => Err(usage(format!("`{name}` is missing"))),
        };
        let command = |field: &str, words: Vec<&str>| {
            let words: Vec<_> = words.into_iter().map(str::to_owned).collect();
            tools
                .parse_nested(&words)
                .map(|invocation| Self::Command(Box::new(invocation)))
                .map_err(|error| error.about(format!("`{field}`")))
        };
        let kind = text("type")?.trim().to_lowercase();
        let (step, known): (_, &[&str]) = match kind.as_str() {
            "delay" => (delay(fields.get("seconds")).map(Self::Delay), &["seconds"]),
            "scene" => (command("target", vec!["routine-ctl", "trigger", "--", text("target")?]), &["target"]),
            "tts" => {
                let player = fields
                    .contains_key("player")
                    .then(|| text("player").map(|player| format!("--player={player}")))
                    .transpose()?;
                let words = ["ha-ctl", "say"].into_iter().chain(player.as_deref()).chain(["--", text("text")?]);
                (command("text", words.collect()), &["text", "player"])
            }
            tool if tool == "command" || tools.find(tool).is_some() => {
                let words = kit::text::split_words(text("cmd")?).map_err(|error| error.about("`cmd`"))?;
                // `cmd` may repeat the program's name. A short name such as `mode` may be a command's, so it does not count.
                let is_program =
                    |word: &String| word == "homeai" || tools.iter().flat_map(Tool::names).any(|name| name == word);
                let mut line: Vec<_> = words.iter().map(String::as_str).collect();
                if tool != "command" && !words.first().is_some_and(is_program) {
                    line.insert(0, tool);
                }
                (command("cmd", line), &["cmd"])
            }
            _ => {
                let kinds = ["scene", "ha", "delay", "tts", "command"]
                    .into_iter()
                    .chain(tools.iter().map(|tool| tool.short_name()));
                return Err(usage(format!("`type` {kind:?} is unknown"))
                    .candidates(closest(&kind, kinds))
                    .hint("the types are scene, ha, delay, tts and command"));
            }
        };
        let is_known = |name: &str| name == "type" || known.contains(&name) || is_annotation(name);
        if let Some(name) = fields.keys().find(|name| !is_known(name)) {
            let fault = schedule::entries::misspelt([name], known).unwrap_or_else(|| format!("a step has no `{name}`"));
            let hint = format!("a `{kind}` step has {}, and may have a `comment`", known.join(", "));
            return Err(usage(fault).hint(hint));
        }
        step
    }

    /// How long it may wait.
    pub fn longest_wait(&self) -> Duration {
        match self {
            Self::Delay(time) => *time,
            Self::Command(invocation) => invocation.longest_wait(),
        }
    }

    /// The step in words, without secrets.
    pub fn shown(&self) -> String {
        match self {
            Self::Delay(time) => format!("wait {}", kit::text::roughly(*time)),
            Self::Command(invocation) => invocation.shown(),
        }
    }

    /// See [`Invocation::shown_to_outsiders`].
    pub fn shown_to_outsiders(&self) -> String {
        if let Self::Command(invocation) = self { invocation.shown_to_outsiders() } else { self.shown() }
    }
}

/// Whether a field only describes its step, for people or for another program.
fn is_annotation(name: &str) -> bool {
    ["comment", "description", "name", "note", "id"].contains(&name) || name.starts_with("x-") || name.starts_with('_')
}

fn delay(seconds: Option<&Value>) -> Result<Duration> {
    let seconds = seconds.ok_or_else(|| usage("`seconds` is missing"))?;
    let text = seconds.as_str().map_or_else(|| seconds.to_string(), str::to_owned);
    kit::text::parse_duration(&text)
        .ok()
        .filter(|time| *time <= LONGEST_DELAY)
        .ok_or_else(|| usage("`seconds` must be a number from 0 to 86400").hint("for longer waits, see schedule-ctl"))
}

fn usage(message: impl Into<String>) -> Error {
    Kind::Usage.error(message)
}
