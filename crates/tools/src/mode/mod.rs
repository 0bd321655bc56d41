//! `mode-ctl`: which requests may leave the home.

mod overrides;
mod route;
mod status;
mod view;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "mode-ctl",
    aliases: &[],
    about: "Choose which requests may go to a cloud model",
    group: "assistant",
    topic: None,
    traits: &[Trait::PrintsNothingPrivate, Trait::RunsLaterAsCaller],
    groups: &[],
    commands: &[
        entry::<status::Status>(),
        entry::<status::Private>(),
        entry::<status::Auto>(),
        entry::<status::Public>(),
        entry::<status::SetProvider>(),
        entry::<overrides::Override>(),
        entry::<overrides::ClearOverride>(),
        entry::<overrides::ListOverrides>(),
        entry::<route::Route>(),
    ],
};
