//! The command-line tools: one folder each, one file a command.
//!
//! A command parses, calls a library and returns a value. It is defined once, as a [`Command`],
//! and everything else that knows of it walks [`TOOLS`].

mod calendar;
mod character;
mod command;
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
mod speech;
mod time;
mod vtube;
mod workflow;
mod zone;

pub use calendar::default_calendar;
pub use command::{Command, Effect, Entry, Tool, entry};
pub use context::{Console, Context, Nobody};
pub use invocation::{Invocation, Parsed};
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
];

/// The tool that goes by `name`: `ha-ctl`, `ha` or `moltbot-ha`.
pub fn tool(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().copied().find(|tool| tool.short_name() == name || tool.names().any(|own| own == name))
}
