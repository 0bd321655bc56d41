//! Checks that the assistant has what the settings promise it.

use agent::slack::{Api, Slack};
use command::Context;
use kit::Result;
use modes::ModelIds;
use services::ollama::Ollama;

use super::check::{Check, Status};

/// Only for those who have named a local model: the others may want no assistant.
pub(super) fn model(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    agent::check_settings(settings)?;
    if !settings.is_in_file("models", "local") {
        return Ok(Vec::new());
    }
    let ids = ModelIds::load(settings)?;
    let name = ids.local().trim_start_matches("ollama/");
    Ok(vec![match Ollama::new(settings)?.find_local(name)? {
        Some(_) => Status::Ok.of("assistant", format!("{name} runs in the home")),
        None => Status::Fault
            .of("assistant", format!("Ollama has no model {name}"))
            .remedy(kit::text::command_line(["ollama", "pull", name])),
    }])
}

pub(super) fn slack(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    if !settings.is_in_file("slack", "users") {
        return Ok(Vec::new());
    }
    Slack::new(settings)?;
    let bot = Api::of_bot(settings)?.identity()?;
    Ok(vec![Status::Ok.of("slack", format!("the bot's token works; it is {bot}"))])
}
