//! `enable` and `disable`.

use clap::Args;
use kit::Result;

use super::list::Skills;
use command::{Command, Context, Effect};

#[derive(Args)]
struct Switch {
    /// The skill
    name: String,
    /// For this agent alone
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

impl Switch {
    fn set(self, is_on: bool, context: &mut Context) -> Result<Skills> {
        let agent = self.agent.as_deref();
        let name = super::catalogue(context, agent)?.find(&self.name)?.name.clone();
        skills::switch_skill(context.settings()?, &name, agent, is_on)?;
        context.reload();
        let catalogue = super::catalogue(context, agent)?;
        let standing = catalogue.standing(catalogue.find(&name)?);
        if standing.enabled != is_on {
            context.note("another setting still decides: this agent's own, or one in a file that is not in force");
        }
        Ok(Skills(vec![standing]))
    }
}

/// Let a skill be run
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

/// Keep a skill from being run. Its files stay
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
