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

use command::{Context, Invocation, Parsed, Trait};
use console::Terminal;
use kit::env::Env;
use kit::{Kind, Result};
use server::listener::client::KeyedClient;
use server::served::{self, Handover};
use table::{HOMEAI, PROGRAMS};

fn main() -> ExitCode {
    let env = Env::of_process();
    let words = words();
    let asks_for_json = words.iter().flatten().any(|word| word == "--json");
    ExitCode::from(match words.and_then(|words| Ok((parse(&words)?, words))) {
        Ok((Parsed::Run(invocation), words)) => run(&invocation, words, env),
        Ok((Parsed::Text(text), _)) => terminal::show_help(&terminal::printer(&env, false), &text),
        Err(error) => terminal::printer(&env, asks_for_json).fail(&error),
    })
}

/// Runs a command through a key, in the daemon, or else in this process, and returns the exit status.
fn run(invocation: &Invocation, words: Vec<String>, env: Env) -> u8 {
    let printer = terminal::printer(&env, invocation.wants_json());
    match KeyedClient::of(&env) {
        _ if invocation.has(Trait::StaysWithClient) => {}
        Ok(Some(client)) => return client.run(invocation, words, &env, &printer),
        Ok(None) => {}
        Err(error) => return printer.fail(&error),
    }
    let (files, resumed) = match served::hand_over(invocation, words, &env, &printer) {
        Handover::Ended(status) => return status,
        Handover::Returned(files, resumed) => (files, resumed),
    };
    let mut context = Context::new(env, tools::TOOLS, Box::new(Terminal(printer.clone())));
    (context.client_files, context.resumed) = (files, resumed);
    let response = server::approvals::run(invocation, &mut context);
    let status = printer.conclude(invocation, &response);
    // The process ends here, and freeing a large house piece by piece takes a millisecond or more.
    std::mem::forget((context, response));
    status
}

fn words() -> Result<Vec<String>> {
    let words = std::env::args_os().map(|word| word.into_string().ok()).collect::<Option<_>>();
    words.map(with_plain_name).ok_or_else(|| Kind::Usage.error("an argument is not UTF-8 text"))
}

/// A command line whose first word is no longer a path, but the name of a tool or else `homeai`.
fn with_plain_name(mut words: Vec<String>) -> Vec<String> {
    if let Some(program) = words.first_mut() {
        let name = Path::new(program).file_name().and_then(|name| name.to_str());
        *program = name.filter(|name| tools::TOOLS.find(name).is_some()).unwrap_or(HOMEAI.name).to_owned();
    }
    words
}

/// `ha-ctl ...`, `homeai ha-ctl ...` and `homeai ha ...` are the same.
fn parse(words: &[String]) -> Result<Parsed> {
    tools::TOOLS.parse_program(&HOMEAI, words, || PROGRAMS.definition(&HOMEAI))
}
