//! `gaze-ctl`: images from GAZE or ComfyUI.

mod generate;
mod jobs;
mod presets;
mod shared;
mod status;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "gaze-ctl",
    aliases: &[],
    about: "Generate images with GAZE or ComfyUI",
    group: "studio",
    topic: Some(modes::Category::Chat),
    traits: &[],
    groups: &[],
    commands: &[entry::<presets::Presets>(), entry::<generate::Generate>(), entry::<status::Status>()],
};
