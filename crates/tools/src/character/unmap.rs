use characters::CharacterStore;
use clap::Args;
use kit::Result;

use super::view::Placed;
use command::{Command, Context, Effect};

/// Return a voice satellite to the default character
#[derive(Args)]
pub(super) struct Unmap {
    /// The satellite
    satellite: String,
}

impl Command for Unmap {
    const NAME: &str = "unmap";
    const EFFECT: Effect = Effect::Writes;
    type Output = Placed;

    fn run(self, context: &mut Context) -> Result<Placed> {
        let characters = CharacterStore::new(&context.env);
        let character = characters.active(None)?;
        Ok(Placed { satellite: characters.unmap(&self.satellite)?, character: (&character).into() })
    }
}
