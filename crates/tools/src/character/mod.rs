//! `character-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool =
    Tool { name: "character-ctl", aliases: &[], about: "Choose who the assistant is", groups: &[], commands: &[] };
