//! Completions and man pages, made from the commands' definitions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context as _;
use clap_complete::Shell;
use clap_mangen::Man;
use kit::Result;

use super::prefix::Content;
use crate::commands::completions;
use crate::error::flatten;
use crate::programs::{self, Programs};

type Files = BTreeMap<PathBuf, Content>;

/// Every such file, by its place under the prefix.
pub(super) fn all(programs: Programs) -> Result<Files> {
    let mut files = Files::new();
    for program in programs.iter() {
        for name in program.names() {
            for (shell, path) in [
                (Shell::Bash, format!("share/bash-completion/completions/{name}")),
                (Shell::Zsh, format!("share/zsh/site-functions/_{name}")),
                (Shell::Fish, format!("share/fish/vendor_completions.d/{name}.fish")),
            ] {
                files
                    .insert(path.into(), Content::Text(completions::script(shell, programs.definition(program), name)));
            }
        }
        let mut command = programs.definition(program).disable_help_subcommand(true);
        command.build();
        add_pages(&command, &mut files)?;
        // homeai's page refers to a tool as `homeai-ha`.
        let as_command =
            tools::TOOLS.find(program.name).map(|tool| format!("{}-{}", programs::HOMEAI, tool.short_name()));
        for alias in program.aliases.iter().copied().chain(as_command.as_deref()) {
            add_page(alias, &command, &mut files)?;
        }
    }
    Ok(files)
}

/// A page for the command and one for each below it. A tool under `homeai` has its pages by its own name.
fn add_pages(command: &clap::Command, files: &mut Files) -> Result<()> {
    add_page(command.get_display_name().unwrap_or(command.get_name()), command, files)?;
    let is_tool = |below: &&clap::Command| {
        command.get_name() == programs::HOMEAI && tools::TOOLS.find(below.get_name()).is_some()
    };
    command.get_subcommands().filter(|below| !is_tool(below)).try_for_each(|below| add_pages(below, files))
}

fn add_page(name: &str, command: &clap::Command, files: &mut Files) -> Result<()> {
    let mut page = Vec::new();
    let manual = Man::new(command.clone()).source(concat!("homeai ", env!("CARGO_PKG_VERSION")));
    manual.render(&mut page).with_context(|| format!("cannot write {name}'s manual")).map_err(flatten)?;
    let page = String::from_utf8_lossy(&page).into_owned();
    files.insert(format!("share/man/man1/{name}.1").into(), Content::Text(page));
    Ok(())
}
