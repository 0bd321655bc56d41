//! `monitor-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "monitor-ctl",
    aliases: &[],
    about: "See whether the home lab's services are up",
    groups: &[],
    commands: &[],
};
