//! `calendar-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "calendar-ctl",
    aliases: &[],
    about: "Calendar events and spoken reminders",
    groups: &[],
    commands: &[],
};
