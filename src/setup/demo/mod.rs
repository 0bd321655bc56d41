//! `homeai demo`: the tools, against a house that exists only while the command runs.

mod sandbox;
mod tour;

use std::path::{Path, PathBuf};

use clap::Args;
use command::{Command, Context, Effect};
use demo_house::House;
use kit::{Error, Kind, Result, store};
use modes::ModelIds;
use output::{Report, View};
use sandbox::Sandbox;
use serde::Serialize;
use services::ollama::Ollama;

/// Set for everything that runs inside the demo.
pub const VARIABLE: &str = "HOMEAI_DEMO";

/// Try the tools on a built-in house, apart from your own settings, data and servers
#[derive(Args)]
#[command(after_help = "Examples:
  homeai demo
  homeai demo --shell
  homeai demo -- ha-ctl off \"bedroom lights\"
  homeai demo -- agent-ctl chat")]
pub struct Demo {
    /// Serve the house in this JSON file instead
    #[arg(long, value_name = "FILE")]
    house: Option<PathBuf>,
    /// Open a shell in which the tools run the house
    #[arg(long, conflicts_with = "command")]
    shell: bool,
    /// Run this and exit with its status. Without it, a short tour plays
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<String>,
}

/// The commands that were run. Each has shown its own output.
#[derive(Serialize)]
pub struct Runs(Vec<Run>);

#[derive(Serialize)]
struct Run {
    command: String,
    status: u8,
}

impl Command for Demo {
    const NAME: &str = "demo";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Runs;

    fn run(self, context: &mut Context) -> Result<Runs> {
        let is_tour = self.command.is_empty() && !self.shell;
        if is_tour && self.house.is_some() {
            return Err(Kind::Usage
                .error("the tour needs the built-in house")
                .hint("add --shell, or -- and a command"));
        }
        let mut sandbox = Sandbox::start(self.house.as_deref().map_or_else(|| Ok(House::built_in()), read_house)?)?;
        if is_tour {
            return tour::play(&mut sandbox, context).map(Runs);
        }
        let words = if self.shell { prepare_shell(&sandbox, context)? } else { self.command };
        if matches!(words.iter().find(|word| *word != "homeai").map(String::as_str), Some("agent-ctl" | "agent")) {
            lend_model(&sandbox, context).unwrap_or_else(|error| context.console.say(&format!("no model: {error}")));
        }
        let run = sandbox.run(&words, false)?;
        context.exit_with(run.status);
        Ok(Runs(vec![run]))
    }
}

impl Report for Runs {
    fn view(&self) -> View {
        View::Stack(Vec::new())
    }
}

fn read_house(path: &Path) -> Result<House> {
    let read = || {
        let text = store::read_text(path, store::JSON_LIMIT)?;
        let text = text.ok_or_else(|| Error::file("read", path, "there is no such file"))?;
        House::from_json(&text).map_err(|error| Error::file("use", path, error))
    };
    read().map_err(|error| Error { kind: Kind::Usage, ..error })
}

/// The assistant is of little use without a model, so it gets the user's local one. That keeps nothing of a turn.
fn lend_model(sandbox: &Sandbox, context: &mut Context) -> Result<()> {
    let settings = context.settings()?;
    let (url, model) =
        (Ollama::new(settings)?.endpoint().url.to_string(), ModelIds::load(settings)?.local().to_owned());
    let lent = toml::toml! { ollama = { url = url } models = { local = model } };
    store::replace(&sandbox.home().join(kit::settings::OWN_FILE), lent.to_string().as_bytes())
}

/// The user's shell, with a prompt that tells it apart from one that moves real locks.
fn prepare_shell(sandbox: &Sandbox, context: &mut Context) -> Result<Vec<String>> {
    const PROMPT: &str = "PS1='(homeai demo) $ '\n";
    const FISH_PROMPT: &str = "function fish_prompt; printf '(homeai demo) $ '; end\n";
    for (file, text) in [(".bashrc", PROMPT), (".zshrc", PROMPT), (".config/fish/config.fish", FISH_PROMPT)] {
        store::replace(&sandbox.home().join(file), text.as_bytes())?;
    }
    context.console.say("this shell runs the demo house. Try `ha-ctl list`; `exit` ends it");
    Ok(vec![context.env.var("SHELL").unwrap_or("/bin/sh").to_owned()])
}
