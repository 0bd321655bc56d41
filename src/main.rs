//! The one binary behind every tool: the name that it is called by selects the tool.

mod commands;
mod console;
mod dialogue;
mod error;
mod mcp;
mod programs;
mod setup;
mod table;
mod terminal;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::process::ExitCode;

use command::{Context, Effect, Parsed, Response};
use kit::env::Env;
use kit::{Kind, Result};
use table::{HOMEAI, PROGRAMS};
use terminal::Terminal;

fn main() -> ExitCode {
    let env = Env::of_process();
    let words = words();
    let asks_for_json = words.iter().flatten().any(|word| word == "--json");
    let status = match words.and_then(|words| parse(&words)) {
        Ok(Parsed::Run(invocation)) => {
            let terminal = Terminal::new(&env, invocation.wants_json());
            let mut context = Context::new(env, tools::TOOLS, Box::new(terminal));
            let Response { value, metadata } = invocation.run(&mut context);
            // A streaming command has already printed its data line by line, so no JSON value follows.
            let is_stream = invocation.entry.effect == Effect::Streams;
            let terminal = if is_stream && value.is_ok() { Terminal::new(&context.env, false) } else { terminal };
            let status = terminal.finish(value.as_deref().map_err(Clone::clone), metadata.notes);
            let status = metadata.exit_status.unwrap_or(status);
            // The process ends here, and freeing a large house piece by piece takes a millisecond or more.
            std::mem::forget((context, value));
            status
        }
        Ok(Parsed::Text(text)) => Terminal::new(&env, false).show_help(&text),
        Err(error) => Terminal::new(&env, asks_for_json).finish(Err(error), Vec::new()),
    };
    ExitCode::from(status)
}

fn words() -> Result<Vec<String>> {
    let words = std::env::args_os().map(|word| word.into_string().ok()).collect::<Option<_>>();
    words.ok_or_else(|| Kind::Usage.error("an argument is not UTF-8 text"))
}

/// `ha-ctl ...`, `homeai ha-ctl ...` and `homeai ha ...` are the same.
fn parse(words: &[String]) -> Result<Parsed> {
    let (program, words) = words.split_first().map_or(("", words), |(program, words)| (program, words));
    let called_as = Path::new(program).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if let Some(tool) = tools::TOOLS.find(called_as) {
        return tool.parse(called_as, words);
    }
    match words.split_first().and_then(|(name, words)| Some((tools::TOOLS.find(name)?, name, words))) {
        Some((tool, name, words)) => tool.parse(name, words),
        None => HOMEAI.parse_with(called_as, words, || PROGRAMS.definition(&HOMEAI)),
    }
}
