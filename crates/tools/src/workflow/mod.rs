//! `workflow-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool =
    Tool { name: "workflow-ctl", aliases: &[], about: "Run n8n workflows", groups: &[], commands: &[] };
