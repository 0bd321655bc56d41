//! `schedule-ctl`: commands that run at set times.

mod add;
mod change;
mod details;
mod disable;
mod dismiss;
mod enable;
mod fade;
mod failures;
mod history;
mod jobs;
mod list;
mod pause;
mod remove;
mod resume;
mod run;
mod show;
mod tick;

pub use list::invalid_jobs;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "schedule-ctl",
    aliases: &[],
    about: "Run homeai's commands and routines at set times",
    group: "time",
    topic: Some(modes::Category::Calendar),
    traits: &[Trait::PrintsUnknownText, Trait::RunsLaterAsCaller],
    groups: &[],
    commands: &[
        entry::<add::Add>(),
        entry::<fade::Fade>(),
        entry::<list::List>(),
        entry::<show::Show>(),
        entry::<remove::Remove>(),
        entry::<enable::Enable>(),
        entry::<disable::Disable>(),
        entry::<pause::Pause>(),
        entry::<resume::Resume>(),
        entry::<run::Run>(),
        entry::<history::History>(),
        entry::<failures::List>(),
        entry::<dismiss::Dismiss>(),
        entry::<tick::Tick>(),
    ],
};
