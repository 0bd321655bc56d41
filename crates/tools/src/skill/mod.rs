//! `skill-ctl`: the skills that agents can use.

mod describe;
mod disable;
mod enable;
mod install;
mod list;
mod new;
mod pack;
mod remove;
mod run;
mod shared;
mod switch;
mod update;
mod validate;

pub use list::state_cell;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "skill-ctl",
    aliases: &[],
    about: "Find, run, write and install skills: folders with a SKILL.md, and scripts in any language",
    group: "skills",
    topic: Some(modes::Category::Chat),
    traits: &[
        Trait::TakesPrivateText,
        Trait::PrintsUnknownText,
        Trait::RunsLaterAsCaller,
        Trait::UsesMachine,
        Trait::RunsInClient,
    ],
    groups: &[],
    commands: &[
        entry::<list::List>(),
        entry::<describe::Describe>(),
        entry::<run::Run>(),
        entry::<new::New>(),
        entry::<validate::Validate>(),
        entry::<install::Install>(),
        entry::<update::Update>(),
        entry::<remove::Remove>(),
        entry::<enable::Enable>(),
        entry::<disable::Disable>(),
        entry::<pack::Pack>(),
    ],
};
