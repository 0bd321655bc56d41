//! The command-line tools: one folder each, one file a command.
//!
//! A command parses, calls a library and returns a value. It is defined once, as a [`Command`],
//! and everything else that knows of it walks [`TOOLS`].

mod agent;
mod calendar;
mod character;
mod command;
mod commands;
mod context;
pub mod daemon;
mod detach;
mod gaze;
mod gitea;
mod ha;
mod hooks;
mod invocation;
mod memory;
mod mode;
mod monitor;
mod music;
mod nested;
pub mod policy;
mod routine;
mod scheduler;
mod skill;
mod speaker;
mod speech;
mod time;
mod timing;
mod view;
mod vtube;
mod workflow;
mod zone;

pub use self::agent::Dialogue;
pub use calendar::default_calendar;
pub use command::{Command, Done, Effect, Entry, Tool, Trait, entry};
pub use commands::Commands;
pub use context::{Console, Context, Nobody};
pub use invocation::{Invocation, Parsed};
use kit::{Kind, Result};
pub use routine::invalid_routines;
pub use scheduler::invalid_jobs;
pub use skill::state_cell;
pub use zone::{Whereabouts, ZoneOption};

/// Every tool.
pub const TOOLS: &[&Tool] = &[
    &ha::TOOL,
    &memory::TOOL,
    &character::TOOL,
    &mode::TOOL,
    &routine::TOOL,
    &music::TOOL,
    &calendar::TOOL,
    &scheduler::TOOL,
    &monitor::TOOL,
    &workflow::TOOL,
    &gitea::TOOL,
    &gaze::TOOL,
    &vtube::TOOL,
    &skill::TOOL,
    &agent::TOOL,
];

/// The tool that goes by `name`: `ha-ctl`, `ha` or `moltbot-ha`.
pub fn tool(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().copied().find(|tool| tool.short_name() == name || tool.names().any(|own| own == name))
}

/// Reads a whole command line, with the tool's name first.
pub fn parse(words: &[String]) -> Result<Parsed> {
    let words = words.strip_prefix(&["homeai".to_owned()]).unwrap_or(words);
    let (name, words) = words.split_first().ok_or_else(|| Kind::Usage.error("the command is empty"))?;
    let tool = tool(name).ok_or_else(|| {
        let names = || TOOLS.iter().map(|tool| tool.name);
        Kind::Usage
            .error(format!("{name:?} is none of homeai's tools"))
            .candidates(kit::names::closest(name, names()))
            .hint(format!("no shell is involved; the tools are {}", kit::text::some_of(names(), TOOLS.len())))
    })?;
    tool.parse(name, words)
}
