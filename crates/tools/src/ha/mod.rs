//! `ha-ctl`: Home Assistant.

mod areas;
mod audit;
mod call;
mod camera;
mod config_init;
mod config_show;
mod edit;
mod energy;
mod find;
mod guard;
mod history;
mod list;
mod log;
mod overview;
mod refs;
mod rename;
mod say;
mod sentence;
mod sentence_policy;
mod sentence_reminders;
mod sentence_reply;
mod services;
mod set;
mod state;
mod test;
mod todo_add;
mod todo_done;
mod todo_item;
mod todo_list;
mod undo;
mod verbs;
mod wait;
mod watch;
mod weather;
mod why;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "ha-ctl",
    aliases: &["moltbot-ha"],
    about: "Read and control Home Assistant. Takes ids, or names as people say them",
    group: "home",
    topic: Some(modes::Category::Home),
    traits: &[command::Trait::OnlyCalls],
    groups: &[
        ("todo", "To-do and shopping lists"),
        ("camera", "Pictures from cameras"),
        ("config", "Write or show the settings"),
    ],
    commands: &[
        entry::<overview::Overview>(),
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
        entry::<verbs::Stop>(),
        entry::<verbs::Lock>(),
        entry::<verbs::Unlock>(),
        entry::<call::Call>(),
        entry::<sentence::Do>(),
        entry::<undo::Undo>(),
        entry::<history::History>(),
        entry::<why::Why>(),
        entry::<weather::Weather>(),
        entry::<log::Log>(),
        entry::<guard::Guard>(),
        entry::<wait::Wait>(),
        entry::<watch::Watch>(),
        entry::<say::Say>(),
        entry::<say::Notify>(),
        entry::<todo_list::List>(),
        entry::<todo_add::Add>(),
        entry::<todo_done::Done>(),
        entry::<camera::Snapshot>(),
        entry::<energy::Energy>(),
        entry::<audit::Audit>(),
        entry::<refs::Refs>(),
        entry::<rename::Rename>(),
        entry::<edit::Edit>(),
        entry::<edit::Create>(),
        entry::<edit::Delete>(),
        entry::<test::Test>(),
        entry::<config_init::Init>(),
        entry::<config_show::Show>(),
    ],
};
