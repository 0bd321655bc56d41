//! Holds the help and the documentation to the definitions of all commands.
#![allow(clippy::disallowed_methods, reason = "a test is an entry point")]

mod examples;
mod reference;
mod settings_reference;

use std::path::{Path, PathBuf};

use crate::table::{HOMEAI, PROGRAMS};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every program, group and command, each with the words that call it.
fn every_command() -> Vec<(String, clap::Command)> {
    fn walk(title: String, command: &clap::Command, all: &mut Vec<(String, clap::Command)>) {
        all.push((title.clone(), command.clone()));
        command.get_subcommands().for_each(|below| walk(format!("{title} {}", below.get_name()), below, all));
    }
    let mut all = Vec::new();
    PROGRAMS.iter().for_each(|program| walk(program.name.to_owned(), &program.definition(), &mut all));
    all
}

#[test]
fn every_command_and_argument_has_help() {
    PROGRAMS.definition(&HOMEAI).debug_assert();
    let is_blank = |help: Option<&clap::builder::StyledStr>| help.is_none_or(|help| help.to_string().trim().is_empty());
    for (title, command) in every_command() {
        assert!(!is_blank(command.get_about()), "`{title}` has no help");
        for argument in command.get_arguments() {
            assert!(!is_blank(argument.get_help()), "`{}` of `{title}` has no help", argument.get_id());
        }
    }
}
