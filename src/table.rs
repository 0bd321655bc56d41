//! The table of homeai's own commands. The tools have theirs in the `tools` crate.

use command::{Tool, entry};

use crate::commands::{completions, daemon, hooks, policy, turn};
use crate::mcp;
use crate::programs::{self, Programs};
use crate::setup::{connect, demo, doctor, install};

/// homeai and every tool.
pub static PROGRAMS: Programs = Programs { homeai: &HOMEAI };

pub static HOMEAI: Tool = Tool {
    name: programs::HOMEAI,
    aliases: &[],
    about: "Run a Home Assistant home from any agent, shell or cron entry",
    group: "homeai",
    topic: None,
    traits: &[command::Trait::ManagesHomeai],
    groups: &[
        ("policy", "Check which commands a caller may run"),
        ("hooks", "Manage hooks: programs that are run on events and can block a write"),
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
