//! `character-ctl`: who the assistant is.

mod active;
mod create;
mod info;
mod list;
mod map;
mod switch;
mod unmap;
mod view;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "character-ctl",
    aliases: &[],
    about: "Choose who the assistant is. Each character has its own voice, manner and memories",
    group: "assistant",
    topic: Some(modes::Category::Chat),
    traits: &[],
    groups: &[],
    commands: &[
        entry::<list::List>(),
        entry::<active::Active>(),
        entry::<switch::Switch>(),
        entry::<info::Info>(),
        entry::<map::Map>(),
        entry::<unmap::Unmap>(),
        entry::<create::Create>(),
    ],
};
