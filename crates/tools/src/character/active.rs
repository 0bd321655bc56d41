use characters::Cast;
use clap::Args;
use kit::Result;

use super::view::Summary;
use crate::{Command, Context, Effect};

/// Show who is answering
#[derive(Args)]
pub(super) struct Active {
    /// At this satellite, instead of by default
    #[arg(long, value_name = "NAME")]
    satellite: Option<String>,
}

impl Command for Active {
    const NAME: &str = "active";
    const EFFECT: Effect = Effect::Reads;
    type Output = Summary;

    fn run(self, context: &mut Context) -> Result<Summary> {
        Ok((&Cast::new(&context.env).active(self.satellite.as_deref())?).into())
    }
}
