use clap::Args;
use command::{Command, Context, Done, Effect};
use kit::text::count;
use kit::{Kind, Result};
use language::names::fold;
use schedule::failure::{Failure, FailureLog};

/// Mark failures as seen, so that `doctor` and `overview` no longer show them
#[derive(Args)]
pub(super) struct Dismiss {
    /// The id or name of what failed [default: all]
    what: Option<String>,
}

impl Command for Dismiss {
    const NAME: &str = "dismiss";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[command::Trait] = &[command::Trait::NeedsAllow];
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let is_meant = |failure: &Failure| {
            self.what.as_ref().is_none_or(|text| failure.id == text.trim() || fold(&failure.name) == fold(text))
        };
        let dismissed = FailureLog::in_folder(&context.env.data_dir()).dismiss(is_meant)?;
        if let Some(text) = self.what.filter(|_| dismissed.is_empty()) {
            return Err(Kind::NotFound
                .error(format!("no failure of {text:?} is listed"))
                .hint("schedule-ctl failures"));
        }
        Ok(Done::new(format!("Dismissed {}", count(dismissed.len(), "failure"))))
    }
}
