//! The table of homeai's own commands, and the list of all programs that the binary serves as.

use std::path::PathBuf;

use command::{Tool, entry};
use kit::{Kind, Result};

use crate::commands::{completions, daemon, hooks, policy, turn};
use crate::mcp;
use crate::setup::{connect, demo, doctor, install};

pub const TOOL: Tool = Tool {
    name: "homeai",
    aliases: &[],
    about: "Run a Home Assistant home from any agent, shell or cron entry",
    group: "homeai",
    topic: None,
    traits: &[command::Trait::ManagesHomeai],
    groups: &[
        ("policy", "Which commands a caller may run"),
        ("hooks", "Programs that hear of events, and may veto a write"),
    ],
    commands: &[
        entry::<demo::Demo>(),
        entry::<doctor::Doctor>(),
        entry::<install::Install>(),
        entry::<install::Uninstall>(),
        entry::<connect::Connect>(),
        entry::<connect::Disconnect>(),
        entry::<turn::PrepareTurn>(),
        entry::<daemon::Daemon>(),
        entry::<daemon::Status>(),
        entry::<daemon::Install>(),
        entry::<daemon::Uninstall>(),
        entry::<daemon::Stop>(),
        entry::<mcp::Mcp>(),
        entry::<policy::Explain>(),
        entry::<hooks::List>(),
        entry::<hooks::Info>(),
        entry::<hooks::Enable>(),
        entry::<hooks::Disable>(),
        entry::<hooks::Check>(),
        entry::<completions::Completions>(),
    ],
};

/// homeai as clap knows it: its own commands, and every tool as one more.
pub fn definition() -> clap::Command {
    let as_command = |tool: &Tool| tool.definition().name(tool.short_name()).visible_alias(tool.name);
    TOOL.definition().subcommands(tools::TOOLS.iter().map(as_command))
}

/// homeai and every tool.
pub fn programs() -> impl Iterator<Item = &'static Tool> {
    [&TOOL].into_iter().chain(tools::TOOLS.iter())
}

/// All that can be typed after the name of one of the [`programs`].
pub fn definition_of(program: &Tool) -> clap::Command {
    if program.name == TOOL.name { definition() } else { program.definition() }
}

/// Every name that the binary is installed under.
pub fn names() -> impl Iterator<Item = &'static str> {
    programs().flat_map(Tool::names)
}

/// The file of the running binary.
pub fn binary() -> Result<PathBuf> {
    let path = std::env::current_exe().and_then(std::fs::canonicalize);
    path.map_err(|error| Kind::Failed.error(format!("cannot find homeai's own file: {error}")))
}
