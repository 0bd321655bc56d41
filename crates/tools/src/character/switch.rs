use characters::Cast;
use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::{Caller, Result};
use serde_json::json;
use skills::hooks::Event;

use super::view::Summary;
use crate::{Command, Context, Effect};

/// Make a character the default, and speak in its voice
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
        let cast = Cast::new(&context.env);
        let character = cast.find(&self.name.join(" "))?;
        let places = cast.places()?;
        let satellite = Caller::of(&context.env).satellite.filter(|name| places.is_mapped(name));
        let previous = cast.active(satellite).ok().map(|previous| previous.id);
        match satellite {
            Some(satellite) => {
                let name = cast.map(satellite, &character.id)?;
                context.note(format!("only the satellite {name} has switched, as it has a character of its own"));
            }
            None => cast.switch(&character)?,
        }
        if previous.as_ref() != Some(&character.id) {
            context.tell_hooks(Event::CharacterChange, json!({"character": character.id, "previous": previous}));
        }
        Ok((&character).into())
    }

    fn foresee(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        Cast::new(&context.env).find(&self.name.join(" ")).map(drop)
    }
}
