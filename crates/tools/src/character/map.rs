use characters::CharacterStore;
use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::Result;

use super::view::Placed;
use command::{Command, Context, Effect};

/// Give a voice satellite its own character
#[derive(Args)]
pub(super) struct Map {
    /// The satellite, such as homeai-kitchen.local
    satellite: String,
    /// The character's id or name
    character: String,
}

impl Command for Map {
    const NAME: &str = "map";
    const EFFECT: Effect = Effect::Writes;
    type Output = Placed;

    fn run(self, context: &mut Context) -> Result<Placed> {
        let characters = CharacterStore::new(&context.env);
        let character = characters.find(&self.character)?;
        Ok(Placed { satellite: characters.map(&self.satellite, &character.id)?, character: (&character).into() })
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        CharacterStore::new(&context.env).find(&self.character).map(drop)
    }
}
