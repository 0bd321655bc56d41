//! `memory-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "memory-ctl",
    aliases: &[],
    about: "Remember things, and recall them by meaning",
    groups: &[],
    commands: &[],
};
