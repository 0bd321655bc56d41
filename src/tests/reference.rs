//! Writes `docs/reference/commands.md`, and checks that the file is current.

use std::fs;

use clap::Arg;
use command::{Effect, Entry, Tool};

use crate::table::{HOMEAI, PROGRAMS};

const HEAD: &str = "\
# Command reference

Made from the commands' definitions by `UPDATE_DOCS=1 cargo test --bin homeai reference`; change those, not this page.

`ha-ctl ...`, `homeai ha-ctl ...` and `homeai ha ...` are the same, and so for every tool.
";

#[test]
fn the_reference_is_current() {
    let (path, page) = (super::in_repository("docs/reference/commands.md"), page());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == page;
    assert!(is_current, "docs/reference/commands.md is stale: run `UPDATE_DOCS=1 cargo test --bin homeai reference`");
}

fn page() -> String {
    let (acting, everywhere) = shared_options();
    let exit_codes = HOMEAI.definition().get_after_help().unwrap().to_string();
    let mut page = format!("{HEAD}\n{exit_codes}.\n\n## Shared options\n\nEvery command takes:\n\n");
    page.extend(everywhere.iter().map(item));
    page += "\nA command marked *acts* passes the guard, and also takes:\n\n";
    page.extend(acting.iter().map(item));
    for program in PROGRAMS.iter() {
        page += &format!("\n## {}\n\n{}.", program.name, program.about);
        page.extend(program.aliases.iter().map(|alias| format!(" Also installed as `{alias}`.")));
        page += "\n";
        page.extend(program.commands.iter().map(|entry| section(program, entry)));
    }
    page
}

/// The options that acting brings, and those of every command.
fn shared_options() -> (Vec<Arg>, Vec<Arg>) {
    let mut entries = PROGRAMS.iter().flat_map(|program| program.commands);
    let acting = entries.find(|entry| entry.effect == Effect::Acts).unwrap();
    let shared = arguments(acting).into_iter().filter(|argument| is_shared(acting, argument));
    shared.partition(|argument| argument.get_help_heading().is_some())
}

fn is_shared(entry: &Entry, argument: &Arg) -> bool {
    argument.get_id() == "json" || entry.effect == Effect::Acts && argument.get_help_heading() == Some("Acting")
}

fn arguments(entry: &Entry) -> Vec<Arg> {
    let mut command = entry.definition().disable_help_flag(true);
    command.build();
    command.get_arguments().filter(|argument| !argument.is_hide_set()).cloned().collect()
}

fn section(program: &Tool, entry: &Entry) -> String {
    let command = entry.definition();
    let own: Vec<_> = arguments(entry).into_iter().filter(|argument| !is_shared(entry, argument)).collect();
    let operands: String = own.iter().filter(|own| own.is_positional()).map(|operand| format!(" {operand}")).collect();
    let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
    let mark = if entry.effect == Effect::Acts { " *Acts.*" } else { "" };
    let mut text =
        format!("\n### `{} {}{operands}`\n\n{}.{mark}\n", program.name, entry.name, about.trim_end_matches('.'));
    if !own.is_empty() {
        text += "\n";
        text.extend(own.iter().map(item));
    }
    let examples = super::examples::in_help(&command);
    if !examples.is_empty() {
        text += &format!("\n```sh\n{examples}\n```\n");
    }
    text
}

fn item(argument: &Arg) -> String {
    let mut line = format!("- `{argument}`: {}", argument.get_help().unwrap());
    if argument.get_action().takes_values() {
        let values: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !values.is_empty() {
            line += &format!(" [one of: {}]", values.join(", "));
        }
        line.extend(argument.get_default_values().iter().map(|value| format!(" [default: {}]", value.display())));
    }
    line + "\n"
}
