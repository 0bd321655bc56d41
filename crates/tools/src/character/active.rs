use characters::{CharacterStore, Voice};
use clap::Args;
use kit::Result;

use super::view::Summary;
use command::{Command, Context, Effect};

/// Show the active character
#[derive(Args)]
pub(super) struct Active {
    /// Show this voice satellite's character instead of the default one
    #[arg(long, value_name = "NAME")]
    satellite: Option<String>,
}

impl Command for Active {
    const NAME: &str = "active";
    const EFFECT: Effect = Effect::Reads;
    type Output = Summary;

    fn run(self, context: &mut Context) -> Result<Summary> {
        let characters = CharacterStore::new(&context.env);
        let character = characters.active(self.satellite.as_deref().or(context.caller().satellite()))?;
        let id = character.id.as_str();
        if characters.get(&character.id)?.is_none() {
            context.note(format!("satellite-map.json names {id}, which has no profile; see `character-ctl list`"));
        } else if characters.places()?.id_at(None)? == character.id {
            // Other programs keep fields of their own beside the voice.
            let sound = |voice| Voice { rest: serde_json::Map::new(), ..voice };
            if characters.voice().ok().map(sound) != Some(sound(character.profile.tts.clone().unwrap_or_default())) {
                let switch = kit::text::command_line(["character-ctl", "switch", id]);
                context
                    .note(format!("active-tts-voice.json does not hold this profile's voice; to apply it: {switch}"));
            }
        }
        Ok((&character).into())
    }
}
