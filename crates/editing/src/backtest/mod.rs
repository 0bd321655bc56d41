//! When an automation would have run, by the recorded history.
//!
//! The automation is taken to have been saved at the start of the period. Whatever history cannot decide is listed as
//! unknown, and is never counted as a run or left out in silence.

mod conditions;
mod overlap;
mod replay;
mod sun;
#[cfg(test)]
mod tests;
pub(crate) mod timeline;
mod triggers;

use std::borrow::Cow;

use hass::Facts;
use kit::{Kind, Result};
pub use replay::{Event, Outcome, Period, Replay, Unknown, replay};
use serde_json::Value;

use crate::draft::Draft;
use crate::runner::Runner;
use crate::{check, save};

/// The whole configuration of a draft, once it has passed the checks of `save`.
pub fn config_of_draft<'d>(facts: &Facts, draft: &'d Draft) -> Result<Cow<'d, Value>> {
    let domain = save::domain_of(facts, draft)?;
    refuse_script(domain)?;
    let config = facts.expanded(domain, &draft.config)?;
    let own = draft.config["alias"].as_str().map(|alias| format!("automation.{}", save::slug(alias)));
    check::check(facts, draft, &config, own.as_slice())?;
    Ok(config)
}

/// The configuration of the house's automation that `name` means.
pub fn config_of<'f>(facts: &'f Facts, name: &str) -> Result<&'f Value> {
    let runner = Runner::find(facts, name, false)?;
    refuse_script(runner.state.domain())?;
    runner.loaded(facts, "reading an automation")
}

fn refuse_script(domain: &str) -> Result<()> {
    if domain == "script" {
        return Err(Kind::Usage.error("a script has no triggers, so there is nothing to test against the past"));
    }
    Ok(())
}
