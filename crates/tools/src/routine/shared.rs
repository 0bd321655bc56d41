//! What the commands that save a scene or a routine share.

/// The refusal to replace something unasked.
pub(super) fn exists(what: &str, context: &command::Context) -> kit::Error {
    let command = kit::text::command_line(context.options.command.iter().take(3));
    kit::Kind::NeedsConfirmation
        .error(format!("{what} exists already"))
        .hint(format!("ask the user, and to replace it add --force: {command} ... --force"))
}

/// JSON that was typed as the value of `option`.
pub(super) fn parse_json(option: &str, text: &str) -> kit::Result<serde_json::Value> {
    serde_json::from_str(text).map_err(|error| {
        kit::Kind::Usage
            .error(format!("{option} is not JSON: {error}"))
            .hint("put JSON in single quotes, with double quotes inside")
    })
}
