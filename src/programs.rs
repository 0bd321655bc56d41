//! The programs that the one binary serves as: `homeai` and every tool.

use std::path::PathBuf;

use anyhow::Context as _;
use command::{Context, Tool};
use kit::{Kind, Result};

use crate::error::flatten;

/// The name of the main program.
pub const HOMEAI: &str = "homeai";

/// The definitions of all programs, for help, completions and man pages.
#[derive(Clone, Copy)]
pub struct Programs {
    pub homeai: &'static Tool,
}

impl Programs {
    /// For one of homeai's own commands. Their table lists them, so they get it from the context and do not import it.
    pub fn of(context: &Context) -> Result<Self> {
        let homeai = context.running_tool().ok_or_else(|| Kind::Failed.error("no command is running"))?;
        Ok(Self { homeai })
    }

    /// homeai and every tool.
    pub fn iter(self) -> impl Iterator<Item = &'static Tool> {
        [self.homeai].into_iter().chain(tools::TOOLS.iter())
    }

    /// All that can be typed after a program's name. For homeai, that includes every tool as a subcommand.
    pub fn definition(self, program: &Tool) -> clap::Command {
        if !self.is_homeai(program) {
            return program.definition();
        }
        let as_subcommand = |tool: &Tool| tool.definition().name(tool.short_name()).visible_alias(tool.name);
        program.definition().subcommands(tools::TOOLS.iter().map(as_subcommand))
    }

    /// Whether this is the main program, and not a tool.
    pub fn is_homeai(self, program: &Tool) -> bool {
        std::ptr::eq(self.homeai, program)
    }
}

/// Every name that the binary is installed under.
pub fn names() -> impl Iterator<Item = &'static str> {
    [HOMEAI].into_iter().chain(tools::TOOLS.iter().flat_map(Tool::names))
}

/// The file of the running binary.
pub fn binary() -> Result<PathBuf> {
    let path = std::env::current_exe().and_then(std::fs::canonicalize);
    path.context("cannot find homeai's own file").map_err(flatten)
}
