//! `memory-ctl`: memories and notes.

mod add;
mod context;
mod delete;
mod erase;
mod export;
mod get;
mod import;
mod list;
mod model_install;
mod model_status;
mod options;
mod progress;
mod search;
mod update;
mod view;
mod write;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "memory-ctl",
    aliases: &[],
    about: "Remember things, and recall them by meaning",
    group: "memory",
    topic: None,
    traits: &[Trait::Silent, Trait::TakesPrivateText],
    groups: &[("model", "Fetch or check the models that search by meaning")],
    commands: &[
        entry::<add::Add>(),
        entry::<search::Search>(),
        entry::<list::List>(),
        entry::<update::Update>(),
        entry::<delete::Delete>(),
        entry::<context::Prompt>(),
        entry::<write::Write>(),
        entry::<get::Get>(),
        entry::<import::Import>(),
        entry::<export::Export>(),
        entry::<model_install::Install>(),
        entry::<model_status::Status>(),
    ],
};
