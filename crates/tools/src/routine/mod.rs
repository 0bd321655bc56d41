//! `routine-ctl`: the house's scenes and scripts, and routines of our own.

mod changed;
mod create_routine;
mod create_scene;
mod delete_routine;
mod delete_scene;
mod entities;
mod list_routines;
mod list_scenes;
mod list_scripts;
mod reload;
mod run;
mod shared;
mod show;
#[cfg(test)]
mod tests;
mod trigger;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "routine-ctl",
    aliases: &[],
    about: "Scenes, scripts, and routines of several steps",
    group: "home",
    topic: Some(modes::Category::Home),
    traits: &[Trait::PrintsUnknownText],
    groups: &[],
    commands: &[
        entry::<list_scenes::ListScenes>(),
        entry::<list_scripts::ListScripts>(),
        entry::<trigger::Trigger>(),
        entry::<create_scene::CreateScene>(),
        entry::<delete_scene::DeleteScene>(),
        entry::<list_routines::ListRoutines>(),
        entry::<show::Show>(),
        entry::<run::Run>(),
        entry::<create_routine::CreateRoutine>(),
        entry::<delete_routine::DeleteRoutine>(),
    ],
};
