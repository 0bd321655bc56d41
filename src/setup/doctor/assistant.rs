//! Checks that the assistant has what the settings promise it.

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

/// One check for each chat app that is set up.
pub(super) fn channels(context: &mut Context) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for (name, messenger) in agent::channels::messengers() {
        match messenger.diagnose(context.settings()?) {
            Ok(finding) => checks.extend(finding.map(|finding| Status::Ok.of(name, finding))),
            Err(error) => checks.push(Status::Fault.of(name, error.message).remedy(error.hint.unwrap_or_default())),
        }
    }
    Ok(checks)
}
