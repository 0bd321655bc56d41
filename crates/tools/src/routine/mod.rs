//! `routine-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "routine-ctl",
    aliases: &[],
    about: "Scenes, scripts, and routines of several steps",
    groups: &[],
    commands: &[],
};
