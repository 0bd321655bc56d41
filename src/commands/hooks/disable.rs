use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::shared::Hooks;

/// Switch a hook off, in every settings file
#[derive(Args)]
pub struct Disable {
    /// The hook
    name: String,
}

impl Command for Disable {
    const NAME: &str = "hooks disable";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        Hooks::switch(&self.name, false, context)
    }
}
