//! `music-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "music-ctl",
    aliases: &[],
    about: "Play music on Home Assistant's players",
    groups: &[],
    commands: &[],
};
