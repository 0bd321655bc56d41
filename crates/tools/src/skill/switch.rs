//! The arguments and the work that `enable` and `disable` share.

use clap::Args;
use command::Context;
use kit::Result;

use super::list::Skills;
use super::shared::catalogue;

#[derive(Args)]
pub(super) struct Switch {
    /// The skill
    name: String,
    /// For this agent alone
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

impl Switch {
    pub fn set(self, is_on: bool, context: &mut Context) -> Result<Skills> {
        let agent = self.agent.as_deref();
        let name = catalogue(context, agent)?.find(&self.name)?.name.clone();
        skills::switch_skill(context.settings()?, &name, agent, is_on)?;
        context.reload();
        let catalogue = catalogue(context, agent)?;
        let standing = catalogue.standing(catalogue.find(&name)?);
        if standing.enabled != is_on {
            context
                .note("another setting overrides this one; look in this agent's table and in the other settings file");
        }
        Ok(Skills(vec![standing]))
    }
}
