use clap::Args;
use command::{Command, Context, Done, Effect};
use editing::consent::{Consent, TERMS};
use kit::{Kind, Result};

/// Agree, once for this house, that saving may rewrite its YAML files and drop their comments
#[derive(Args)]
pub(super) struct AllowEdits {
    /// Take that back
    #[arg(long)]
    revoke: bool,
}

impl Command for AllowEdits {
    const NAME: &str = "allow-edits";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        if context.caller().is_agent() && !self.revoke {
            let hint = "ask the owner to run `automation-ctl allow-edits` in their own terminal";
            return Err(Kind::Blocked.error("blocked: only the owner can allow edits").hint(hint));
        }
        let house = crate::edits::address(context)?;
        Consent::new(&context.env.data_dir()).set(&house, !self.revoke)?;
        Ok(Done::new(if self.revoke {
            format!("Edits of {house} are no longer allowed.")
        } else {
            format!(
                "Edits of {house} are allowed.\n{TERMS}.\nIf those files have comments that you want to keep, copy them now."
            )
        }))
    }
}
