//! The table of homeai's own commands. The tools have theirs in the `tools` crate.

use command::{Tool, entry};

use crate::commands::{approvals, completions, daemon, hooks, key, policy, turn};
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
        ("key", "Manage the keys that let agents run the house without its token"),
        ("approvals", "See and answer what agents have asked of the owner"),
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
        entry::<key::Add>(),
        entry::<key::List>(),
        entry::<key::Remove>(),
        entry::<approvals::List>(),
        entry::<approvals::Show>(),
        entry::<approvals::Approve>(),
        entry::<approvals::Deny>(),
        entry::<approvals::Test>(),
        entry::<policy::Explain>(),
        entry::<hooks::List>(),
        entry::<hooks::Info>(),
        entry::<hooks::Enable>(),
        entry::<hooks::Disable>(),
        entry::<hooks::Check>(),
        entry::<completions::Completions>(),
    ],
};
