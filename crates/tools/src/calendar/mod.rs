//! `calendar-ctl`: the house's calendars, and reminders.

mod add;
mod agenda;
mod calendars;
mod cancel_reminder;
mod delete;
mod remind;
mod reminder;
mod reminders;
mod snooze;
mod today;
mod upcoming;
mod when;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "calendar-ctl",
    aliases: &[],
    about: "Calendar events and spoken reminders",
    group: "time",
    topic: Some(modes::Category::Calendar),
    traits: &[Trait::TargetMayChange],
    groups: &[],
    commands: &[
        entry::<today::Today>(),
        entry::<upcoming::Upcoming>(),
        entry::<add::Add>(),
        entry::<delete::Delete>(),
        entry::<calendars::Calendars>(),
        entry::<remind::Remind>(),
        entry::<reminders::Reminders>(),
        entry::<snooze::Snooze>(),
        entry::<cancel_reminder::CancelReminder>(),
        entry::<when::When>(),
    ],
};
