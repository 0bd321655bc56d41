//! `automation-ctl`: the house's automations and scripts.

mod allow_edits;
mod backtest;
mod delete;
mod list;
mod run;
mod save;
mod show;
mod traces;
mod why_not;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "automation-ctl",
    aliases: &[],
    about: "Write, test and explain Home Assistant's automations and scripts",
    group: "home",
    topic: Some(modes::Category::Home),
    traits: &[],
    groups: &[],
    commands: &[
        entry::<list::List>(),
        entry::<show::Show>(),
        entry::<save::Save>(),
        entry::<backtest::Backtest>(),
        entry::<delete::Delete>(),
        entry::<run::Enable>(),
        entry::<run::Disable>(),
        entry::<run::Run>(),
        entry::<traces::Traces>(),
        entry::<why_not::WhyNot>(),
        entry::<allow_edits::AllowEdits>(),
    ],
};
