//! `routine-ctl`: the house's scenes and scripts, and routines of our own.

mod create;
mod list;
mod program;
mod run;
mod run_arguments;
mod scenes;
mod step;
mod store;
#[cfg(test)]
mod tests;
mod trigger;

pub use list::invalid_routines;
pub use run::record_interruptions;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "routine-ctl",
    aliases: &[],
    about: "Scenes, scripts, and routines of several steps",
    group: "home",
    topic: Some(modes::Category::Home),
    traits: &[Trait::PrintsAnything],
    groups: &[],
    commands: &[
        entry::<trigger::ListScenes>(),
        entry::<trigger::ListScripts>(),
        entry::<trigger::Trigger>(),
        entry::<scenes::CreateScene>(),
        entry::<scenes::DeleteScene>(),
        entry::<list::ListRoutines>(),
        entry::<list::Show>(),
        entry::<run_arguments::Run>(),
        entry::<create::CreateRoutine>(),
        entry::<create::DeleteRoutine>(),
    ],
};

/// The refusal to replace something unasked.
fn exists(what: &str, context: &command::Context) -> kit::Error {
    let command = kit::text::command_line(context.options.command.iter().take(3));
    kit::Kind::NeedsConfirmation
        .error(format!("{what} exists already"))
        .hint(format!("ask the user, and to replace it add --force: {command} ... --force"))
}

/// JSON that was typed as the value of `option`.
fn parse_json(option: &str, text: &str) -> kit::Result<serde_json::Value> {
    serde_json::from_str(text).map_err(|error| {
        kit::Kind::Usage
            .error(format!("{option} is not JSON: {error}"))
            .hint("put JSON in single quotes, with double quotes inside")
    })
}
