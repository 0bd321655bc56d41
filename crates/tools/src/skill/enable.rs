use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::list::Skills;
use super::switch::Switch;

/// Enable a skill
#[derive(Args)]
pub(super) struct Enable {
    #[command(flatten)]
    switch: Switch,
}

impl Command for Enable {
    const NAME: &str = "enable";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Skills;

    fn run(self, context: &mut Context) -> Result<Skills> {
        self.switch.set(true, context)
    }
}
