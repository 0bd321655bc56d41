//! `vtube-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool =
    Tool { name: "vtube-ctl", aliases: &[], about: "Drive a VTube Studio model", groups: &[], commands: &[] };
