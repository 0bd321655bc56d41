//! `calendar-ctl`: the house's calendars, and reminders.

mod add;
mod agenda;
mod calendars;
mod delete;
mod reminders;
mod repeat;
mod when;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "calendar-ctl",
    aliases: &[],
    about: "Calendar events and spoken reminders",
    group: "time",
    topic: Some(modes::Category::Calendar),
    traits: &[Trait::AimsAtTheMoment],
    groups: &[],
    commands: &[
        entry::<agenda::Today>(),
        entry::<agenda::Upcoming>(),
        entry::<add::Add>(),
        entry::<delete::Delete>(),
        entry::<calendars::Calendars>(),
        entry::<reminders::Remind>(),
        entry::<reminders::Reminders>(),
        entry::<reminders::Snooze>(),
        entry::<reminders::CancelReminder>(),
        entry::<when::When>(),
    ],
};
