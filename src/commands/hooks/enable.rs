use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::shared::Hooks;

/// Switch a hook on
#[derive(Args)]
pub struct Enable {
    /// The hook
    name: String,
}

impl Command for Enable {
    const NAME: &str = "hooks enable";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        Hooks::switch(&self.name, true, context)
    }
}
