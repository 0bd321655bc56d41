//! Handing planned changes to the one write path.

use std::time::Duration;

use command::Context;
use command::view::Results;
use editing::consent::Consent;
use hass::edit::Changes;
use hass::write::Mode;
use indicatif::{ProgressBar, ProgressStyle};
use kit::Result;

use super::report::Edited;

/// The address of the house, under which all that concerns its edits is stored.
pub(crate) fn address(context: &mut Context) -> Result<String> {
    Ok(context.house()?.endpoint().url.to_string())
}

/// Fails unless the token is an admin's and the owner has allowed the house's YAML files to be rewritten.
/// A dry run needs no such consent.
pub(crate) fn require_consent(context: &mut Context, what: &str) -> Result<()> {
    let allowed = Consent::new(&context.env.data_dir()).check(&address(context)?);
    if allowed.is_err() && context.options.mode == Mode::DryRun {
        context.note("the owner has to run `automation-ctl allow-edits` once, before this can be done for real");
    } else if allowed.is_err() {
        context.with_facts(|facts| facts.require_admin(what))?;
        return allowed;
    }
    Ok(())
}

/// Whether the caller may see the values in automations and the like. A code can stand there under any name, where
/// nothing masks it, so a key needs to be allowed `automation-ctl show`.
pub(crate) fn may_see_configurations(context: &mut Context) -> Result<bool> {
    if context.caller().key().is_none() {
        return Ok(true);
    }
    let policy = context.policy()?;
    let show = context.tools.commands().find(|(tool, entry)| tool.name == "automation-ctl" && entry.name == "show");
    Ok(show.is_some_and(|(tool, entry)| policy.judge(tool, entry).allowed))
}

/// Makes `changes` if the guard permits them. `undoes` is the run that they take back.
pub(crate) fn make(context: &mut Context, changes: &Changes, undoes: Option<&str>) -> Result<Edited> {
    let _spinner = spinner(context, &changes.summary);
    let scopes = command::policy::agent_scopes(context.settings()?)?;
    context.house()?.set_agent_scopes(scopes);
    let shows_configurations = may_see_configurations(context)?;
    let report = context.act(|_| Ok(hass::edit::intent(changes, undoes)))?;
    Ok(Edited { results: Results(report), diff: Some(editing::diff::of(changes, shows_configurations)) })
}

/// Shows a person that work is going on, until it is dropped.
pub(crate) fn spinner(context: &Context, work: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let bar = context.console.progress_bar().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    if !bar.is_hidden() {
        bar.set_message(work.to_owned());
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
