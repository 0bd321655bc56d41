//! `gaze-ctl`: images from GAZE or ComfyUI.

mod generate;
mod jobs;
mod presets;
mod status;

use std::time::Duration;

use characters::CharacterStore;
use clap::Args;
use kit::Result;
use serde_json::Value;
use services::gaze::Generator;

use command::{Context, Tool, entry};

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

#[derive(Args, Clone, Copy)]
struct Route {
    /// Use ComfyUI directly, even though GAZE is set up
    #[arg(long)]
    comfyui: bool,
}

impl Route {
    fn generator(self, context: &mut Context, wait: Option<Duration>) -> Result<Generator> {
        Generator::new(context.settings()?, self.comfyui, wait)
    }
}

/// The first of a character's presets; the active one's, if none is named.
fn usual_preset(context: &Context, character: Option<&str>) -> Result<Option<String>> {
    let characters = CharacterStore::new(&context.env);
    let character = character.map_or_else(|| characters.active(None), |name| characters.find(name))?;
    Ok(first_preset(&character.profile.gaze_presets).map(str::to_owned))
}

/// Profiles hold one slug, or a list of slugs or of objects that name one.
fn first_preset(presets: &Value) -> Option<&str> {
    match presets {
        Value::Array(all) => all.iter().find_map(first_preset),
        Value::Object(fields) => ["preset", "slug", "default"].iter().find_map(|key| first_preset(fields.get(*key)?)),
        other => other.as_str().map(str::trim).filter(|slug| !slug.is_empty()),
    }
}
