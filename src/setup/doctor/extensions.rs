//! Skills and hooks. Only what is wrong is shown.

use command::Context;
use kit::Result;
use kit::text::command_line;
use skills::SkillCatalogue;
use skills::hooks::HookSummary;

use super::check::{Check, Status};

pub(super) fn skills(context: &mut Context) -> Result<Vec<Check>> {
    let catalogue = SkillCatalogue::load(context.settings()?, None)?;
    let problems = catalogue.items().iter().filter_map(|item| catalogue.standing(item).problem);
    Ok(problems.map(|problem| Status::Warning.of("skills", problem).remedy("fix or remove that skill")).collect())
}

/// An enabled hook that cannot run may block every write.
pub(super) fn hooks(context: &mut Context) -> Result<Vec<Check>> {
    let check = |HookSummary { standing, .. }| {
        let fault = standing.fault().filter(|_| standing.enabled)?;
        let remedy = format!("fix it, or run `{}`", command_line(["homeai", "hooks", "disable", &standing.name]));
        Some(Status::Fault.of("hooks", format!("{}: {fault}", standing.name)).remedy(remedy))
    };
    let all = skills::hooks::all(context.settings()?)?;
    Ok(all.iter().map(|hook| hook.summary(&context.env)).filter_map(check).collect())
}
