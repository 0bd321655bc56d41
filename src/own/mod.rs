//! homeai's own commands.

use tools::Tool;

pub const TOOL: Tool = Tool {
    name: "homeai",
    aliases: &[],
    about: "Run a Home Assistant home from any agent, shell or cron entry",
    groups: &[],
    commands: &[],
};

/// homeai as clap knows it: its own commands, and every tool as one more.
pub fn definition() -> clap::Command {
    let as_command = |tool: &&Tool| tool.definition().name(tool.short_name()).visible_alias(tool.name);
    TOOL.definition().subcommands(tools::TOOLS.iter().map(as_command))
}
