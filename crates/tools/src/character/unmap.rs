use characters::Cast;
use clap::Args;
use kit::Result;

use super::view::Placed;
use crate::{Command, Context, Effect};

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
        let cast = Cast::new(&context.env);
        let character = cast.active(None)?;
        Ok(Placed { satellite: cast.unmap(&self.satellite)?, character: (&character).into() })
    }
}
