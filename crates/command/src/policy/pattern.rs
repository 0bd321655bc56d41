//! An entry of `allow` or `deny`.

use language::names::closest;

use crate::context::{Entry, Tool, Tools};
use crate::table::Effect;

/// Some commands: `*`, `group:home`, `group:read`, `ha-ctl`, `ha-ctl todo` or `ha-ctl todo add`.
#[derive(Debug, Clone)]
pub struct Pattern {
    /// As it was written.
    pub text: String,
    covers: Covers,
}

#[derive(Debug, Clone)]
enum Covers {
    All,
    Reads,
    Group(String),
    /// A tool's commands that begin with these words.
    Commands(&'static str, Vec<String>),
}

impl Pattern {
    /// Reads a pattern. One that covers nothing is an error, as a typo in `deny` would leave the command open.
    pub fn parse(text: &str, tools: Tools) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let words: Vec<_> = lower.split_whitespace().skip_while(|word| *word == "homeai").collect();
        let covers = match words.strip_suffix(&["*"]).filter(|rest| !rest.is_empty()).unwrap_or(&words) {
            ["*"] => Some(Covers::All),
            ["group:read"] => Some(Covers::Reads),
            [name] if name.starts_with("group:") => name.strip_prefix("group:").map(|name| Covers::Group(name.into())),
            [name, rest @ ..] => {
                tools.find(name).map(|tool| Covers::Commands(tool.name, rest.iter().map(|w| (*w).into()).collect()))
            }
            [] => None,
        };
        let pattern = covers.map(|covers| Self { text: text.to_owned(), covers });
        if let Some(pattern) = pattern.filter(|it| tools.commands().any(|(tool, entry)| it.covers(tool, entry))) {
            return Ok(pattern);
        }
        let mut known: Vec<_> = tools.commands().map(|(tool, entry)| format!("{} {}", tool.name, entry.name)).collect();
        known.extend(tools.iter().flat_map(|tool| [tool.name.to_owned(), format!("group:{}", tool.group)]));
        let meant = closest(&lower, known.iter().map(String::as_str));
        let meant = meant.first().map(|meant| format!("; did you mean {meant:?}?")).unwrap_or_default();
        Err(format!("{text:?} is not a tool, command or group{meant}"))
    }

    /// Whether a command is one of them.
    pub fn covers(&self, tool: &Tool, entry: &Entry) -> bool {
        match &self.covers {
            Covers::All => true,
            Covers::Reads => matches!(entry.effect, Effect::Reads | Effect::Streams),
            Covers::Group(name) => name == tool.group,
            Covers::Commands(name, words) => *name == tool.name && entry.name.split(' ').take(words.len()).eq(words),
        }
    }

    /// Whether it names commands, and not a whole tool or group.
    pub(super) fn names_a_command(&self) -> bool {
        matches!(&self.covers, Covers::Commands(_, words) if !words.is_empty())
    }
}
