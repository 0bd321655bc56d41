//! Checks that a voice pipeline does not go round the guard.

use command::Context;
use hass::config::Server;
use kit::Result;

use super::check::{Check, Status};

/// One check for each pipeline that homeai answers.
pub(super) fn pipelines(context: &mut Context) -> Result<Vec<Check>> {
    if Server::load(context.settings()?)?.complete().is_err() {
        return Ok(Vec::new());
    }
    let checks = context.with_facts(|facts| {
        let check = |pipeline: &hass::assist::Pipeline| {
            let (name, agent) = (&pipeline.name, facts.state(&pipeline.conversation_engine));
            let is_ours = |text: &str| text.to_lowercase().contains(agent::channels::bridge::MODEL);
            if !is_ours(&pipeline.conversation_engine) && !agent.is_some_and(|agent| is_ours(agent.name())) {
                return None;
            }
            Some(if pipeline.prefer_local_intents {
                Status::Warning
                    .of(
                        "voice",
                        format!("the pipeline {name} lets Assist act first, so it can open a door past the guard"),
                    )
                    .remedy("turn off \"Prefer handling commands locally\" for it, under Settings > Voice assistants")
            } else if agent.is_some_and(hass::State::is_available) {
                Status::Ok.of("voice", format!("homeai answers the pipeline {name}"))
            } else {
                Status::Warning
                    .of("voice", format!("the pipeline {name} cannot reach the bridge"))
                    .remedy("start the bridge, and run `homeai connect home-assistant`")
            })
        };
        Ok(hass::assist::pipelines(facts).iter().filter_map(check).collect())
    });
    // The check of the house itself reports one that cannot be reached.
    Ok(checks.unwrap_or_default())
}
