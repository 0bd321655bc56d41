//! `monitor-ctl`: the home lab's services.

mod check;
mod docker;
mod ollama;
mod shared;
mod status;
mod warm;

pub use shared::service_list;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "monitor-ctl",
    aliases: &[],
    about: "See whether the home lab's services are up",
    group: "lab",
    topic: Some(modes::Category::Home),
    traits: &[],
    groups: &[],
    commands: &[
        entry::<status::All>(),
        entry::<check::Check>(),
        entry::<ollama::Models>(),
        entry::<docker::Docker>(),
        entry::<warm::Warm>(),
    ],
};
