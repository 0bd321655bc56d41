use clap::Args;
use command::{Command, Context, Effect};
use kit::text::some_of;
use kit::{Kind, Result};
use skills::hooks::HookSummary;

use super::shared::Hooks;

/// Check that every enabled hook can run, without running any
#[derive(Args)]
pub struct Check {}

impl Command for Check {
    const NAME: &str = "hooks check";
    const EFFECT: Effect = Effect::Reads;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        let mut rows = Hooks::all(context)?.rows;
        rows.retain(|hook| hook.standing.enabled);
        let fault = |hook: &HookSummary| Some(format!("{}: {}", hook.standing.name, hook.standing.fault()?));
        let faults: Vec<_> = rows.iter().filter_map(fault).collect();
        let hint = "it may block every write; fix it, or run `homeai hooks disable NAME`";
        Ok(Hooks { rows, failure: (!faults.is_empty()).then(|| Kind::Failed.error(some_of(faults, 4)).hint(hint)) })
    }
}
