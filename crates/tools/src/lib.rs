//! The command-line tools: one folder each, one file a command.
//!
//! A command parses, calls a library and returns a value. It is defined once, as a [`command::Command`],
//! and everything else that knows of it walks [`TOOLS`].

mod agent;
mod automation;
mod calendar;
mod character;
mod edits;
mod gaze;
mod gitea;
mod ha;
mod memory;
mod mode;
mod monitor;
mod music;
mod routine;
mod scheduler;
mod skill;
#[cfg(test)]
mod tests;
mod vtube;
mod workflow;

use command::Tools;
pub use monitor::service_list;
pub use scheduler::invalid_jobs;
pub use skill::state_cell;

/// Every tool.
pub const TOOLS: Tools = Tools::new(&[
    &ha::TOOL,
    &memory::TOOL,
    &character::TOOL,
    &mode::TOOL,
    &routine::TOOL,
    &automation::TOOL,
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
]);
