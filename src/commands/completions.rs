//! `homeai completions`.

use clap::Args;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use command::{Command, Context, Effect, Trait};
use kit::Result;
use output::{Report, View};
use serde::Serialize;

use crate::programs::{self, Programs};

/// Print a shell completion script. Use it if your shell does not find the installed scripts
#[derive(Args)]
#[command(after_help = "Examples:\n  homeai completions zsh ha-ctl")]
pub struct Completions {
    /// The shell to write the script for
    shell: Shell,
    /// The program to complete
    #[arg(default_value = programs::HOMEAI, value_parser = PossibleValuesParser::new(programs::names()))]
    tool: String,
}

#[derive(Serialize)]
pub struct Script {
    script: String,
}

impl Command for Completions {
    const NAME: &str = "completions";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Script;

    fn run(self, context: &mut Context) -> Result<Script> {
        let programs = Programs::of(context)?;
        let program = tools::TOOLS.find(&self.tool).unwrap_or(programs.homeai);
        Ok(Script { script: script(self.shell, programs.definition(program), &self.tool) })
    }
}

impl Report for Script {
    fn view(&self) -> View {
        View::Text(self.script.clone())
    }
}

/// The script that completes `program` when it is typed as `name`.
pub fn script(shell: Shell, mut program: clap::Command, name: &str) -> String {
    // clap_complete's bash script spells a hyphen in the program's name in two ways, and then
    // completes nothing after the first word. So the real name goes only where it is registered.
    let spelling = if shell == Shell::Bash { name.replace('-', "_") } else { name.to_owned() };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, &spelling, &mut script);
    String::from_utf8_lossy(&script).replace(&format!(" {spelling}\n"), &format!(" {name}\n"))
}
