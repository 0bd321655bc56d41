//! `gaze-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool =
    Tool { name: "gaze-ctl", aliases: &[], about: "Generate images with GAZE or ComfyUI", groups: &[], commands: &[] };
