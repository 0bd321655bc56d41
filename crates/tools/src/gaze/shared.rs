//! What the commands of `gaze-ctl` share: the choice of server, and a character's preset.

use std::time::Duration;

use characters::CharacterStore;
use clap::Args;
use command::Context;
use kit::Result;
use serde_json::Value;
use services::gaze::ImageGenerator;

#[derive(Args, Clone, Copy)]
pub(super) struct ServerOption {
    /// Use ComfyUI directly, even though GAZE is set up
    #[arg(long)]
    pub comfyui: bool,
}

impl ServerOption {
    pub fn generator(self, context: &mut Context, wait: Option<Duration>) -> Result<ImageGenerator> {
        ImageGenerator::new(context.settings()?, self.comfyui, wait)
    }
}

/// The first of a character's presets; the active one's, if none is named.
pub(super) fn usual_preset(context: &Context, character: Option<&str>) -> Result<Option<String>> {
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
