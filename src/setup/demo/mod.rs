//! `homeai demo`: the tools, against a house that exists only while the command runs.

mod sandbox;
mod tour;

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use clap::Args;
use command::{Command, Context, Effect, Trait};
use demo_house::House;
use kit::{Error, Kind, Result, store};
use modes::ModelIds;
use output::{Report, View};
pub use sandbox::VARIABLE;
use sandbox::{Run, Sandbox};
use serde::Serialize;
use services::ollama::Ollama;

use crate::error::flatten;
use crate::programs::HOMEAI;

/// Try the tools on a built-in house. Your own settings, data and servers are not touched
#[derive(Args)]
#[command(after_help = "Examples:
  homeai demo
  homeai demo --shell
  homeai demo -- ha-ctl off \"bedroom lights\"
  homeai demo -- agent-ctl chat")]
pub struct Demo {
    /// Use the house in this JSON file instead of the built-in one
    #[arg(long, value_name = "FILE")]
    house: Option<PathBuf>,
    /// Open a shell in which the tools control the demo house
    #[arg(long, conflicts_with = "command")]
    shell: bool,
    /// A command to run in the demo; its exit code is passed on. Without one, a short tour plays
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<String>,
}

/// The commands that were run. Each has shown its own output.
#[derive(Serialize)]
pub struct Runs(Vec<Run>);

impl Command for Demo {
    const NAME: &str = "demo";
    const EFFECT: Effect = Effect::SetsUp;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Runs;

    fn run(self, context: &mut Context) -> Result<Runs> {
        let is_tour = self.command.is_empty() && !self.shell;
        if is_tour && self.house.is_some() {
            return Err(Kind::Usage
                .error("the tour needs the built-in house")
                .hint("add --shell, or -- and a command"));
        }
        let house = match &self.house {
            Some(path) => read_house(path)?,
            None => House::built_in(),
        };
        let mut sandbox = Sandbox::start(house).context("cannot start the demo house").map_err(flatten)?;
        if is_tour {
            return tour::play(&mut sandbox, context).map(Runs);
        }
        let words = if self.shell { prepare_shell(&sandbox, context)? } else { self.command };
        if asks_assistant(&words) {
            use_local_model(&sandbox, context)
                .unwrap_or_else(|error| context.console.say(&format!("no model: {error}")));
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

/// Whether the words call a tool that has commands for the assistant.
fn asks_assistant(words: &[String]) -> bool {
    let tool = words.iter().find(|word| *word != HOMEAI).and_then(|name| tools::TOOLS.find(name));
    tool.is_some_and(|tool| tool.commands.iter().any(|entry| entry.effect == Effect::Delegates))
}

fn read_house(path: &Path) -> Result<House> {
    let read = || {
        let text = store::read_text(path, store::JSON_LIMIT)?;
        let text = text.ok_or_else(|| Error::file("read", path, "there is no such file"))?;
        House::from_json(&text).map_err(|error| Error::file("use", path, error))
    };
    read().map_err(|error| Error { kind: Kind::Usage, ..error })
}

/// Gives the demo the user's local model, as the assistant needs one. Ollama stores nothing of a conversation.
fn use_local_model(sandbox: &Sandbox, context: &mut Context) -> Result<()> {
    let settings = context.settings()?;
    let (url, model) =
        (Ollama::new(settings)?.endpoint().url.to_string(), ModelIds::load(settings)?.local().to_owned());
    let table = toml::toml! { ollama = { url = url } models = { local = model } };
    store::replace(&sandbox.home().join(kit::settings::OWN_FILE), table.to_string().as_bytes())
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
