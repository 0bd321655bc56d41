//! `workflow-ctl`: n8n.

mod history;
mod list;
mod status;
mod trigger;
mod view;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "workflow-ctl",
    aliases: &[],
    about: "Run n8n workflows, and see how they ended",
    group: "lab",
    topic: Some(modes::Category::Home),
    traits: &[],
    groups: &[],
    commands: &[
        entry::<list::List>(),
        entry::<trigger::Trigger>(),
        entry::<status::Status>(),
        entry::<history::History>(),
    ],
};
