use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::list::Skills;
use super::switch::Switch;

/// Disable a skill. Its files are kept
#[derive(Args)]
pub(super) struct Disable {
    #[command(flatten)]
    switch: Switch,
}

impl Command for Disable {
    const NAME: &str = "disable";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Skills;

    fn run(self, context: &mut Context) -> Result<Skills> {
        self.switch.set(false, context)
    }
}
