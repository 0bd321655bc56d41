//! `homeai completions`.

use clap::Args;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use command::{Command, Context, Effect, Tool};
use kit::Result;
use output::{Report, View};
use serde::Serialize;

/// Print a completion script, for a shell that does not find the installed ones
#[derive(Args)]
#[command(after_help = "Examples:\n  homeai completions zsh ha-ctl")]
pub struct Completions {
    /// The shell that is to read it
    shell: Shell,
    /// The program to complete
    #[arg(default_value = crate::programs::TOOL.name, value_parser = PossibleValuesParser::new(crate::programs::names()))]
    tool: String,
}

#[derive(Serialize)]
pub struct Script {
    script: String,
}

impl Command for Completions {
    const NAME: &str = "completions";
    const EFFECT: Effect = Effect::Reads;
    type Output = Script;

    fn run(self, _: &mut Context) -> Result<Script> {
        let program = tools::TOOLS.find(&self.tool).unwrap_or(&crate::programs::TOOL);
        Ok(Script { script: script(self.shell, program, &self.tool) })
    }
}

impl Report for Script {
    fn view(&self) -> View {
        View::Text(self.script.clone())
    }
}

/// The script that completes `program` when it is typed as `name`.
pub fn script(shell: Shell, program: &Tool, name: &str) -> String {
    // clap_complete's bash script spells a hyphen in the program's name in two ways, and then
    // completes nothing after the first word. So the real name goes only where it is registered.
    let spelling = if shell == Shell::Bash { name.replace('-', "_") } else { name.to_owned() };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::programs::definition_of(program), &spelling, &mut script);
    String::from_utf8_lossy(&script).replace(&format!(" {spelling}\n"), &format!(" {name}\n"))
}
