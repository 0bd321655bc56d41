//! `ha-ctl`: Home Assistant.

mod areas;
mod call;
mod config_init;
mod config_show;
mod find;
mod list;
mod services;
mod set;
mod state;
mod test;
mod verbs;
pub(crate) mod view;

use crate::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "ha-ctl",
    aliases: &["moltbot-ha"],
    about: "Read and control Home Assistant. Takes ids, or names as people say them",
    groups: &[("config", "Write or show the settings")],
    commands: &[
        entry::<list::List>(),
        entry::<state::State>(),
        entry::<find::Find>(),
        entry::<areas::Areas>(),
        entry::<services::Services>(),
        entry::<verbs::On>(),
        entry::<verbs::Off>(),
        entry::<verbs::Toggle>(),
        entry::<set::Set>(),
        entry::<verbs::Open>(),
        entry::<verbs::Close>(),
        entry::<verbs::Lock>(),
        entry::<verbs::Unlock>(),
        entry::<call::Call>(),
        entry::<test::Test>(),
        entry::<config_init::Init>(),
        entry::<config_show::Show>(),
    ],
};
