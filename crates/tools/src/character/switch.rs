use characters::CharacterStore;
use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::Result;
use serde_json::json;
use skills::hooks::HookEvent;

use super::view::Summary;
use command::{Command, Context, Effect};

/// Make a character the default, and switch to its voice
#[derive(Args)]
pub(super) struct Switch {
    /// Its id, or its name as people say it
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Switch {
    const NAME: &str = "switch";
    const EFFECT: Effect = Effect::Writes;
    type Output = Summary;

    fn run(self, context: &mut Context) -> Result<Summary> {
        let characters = CharacterStore::new(&context.env);
        let character = characters.find(&self.name.join(" "))?;
        let places = characters.places()?;
        let satellite = context.caller().satellite().filter(|name| places.is_mapped(name));
        let previous = characters.active(satellite).ok().map(|previous| previous.id);
        match satellite {
            Some(satellite) => {
                let name = characters.map(satellite, &character.id)?;
                context.note(format!("only the satellite {name} has switched, as it has a character of its own"));
            }
            None => characters.switch(&character)?,
        }
        if previous.as_ref() != Some(&character.id) {
            context.tell_hooks(HookEvent::CharacterChange, json!({"character": character.id, "previous": previous}));
        }
        Ok((&character).into())
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        CharacterStore::new(&context.env).find(&self.name.join(" ")).map(drop)
    }
}
