//! `homeai prepare-turn`: all that a runtime's plugin has to know before a model sees a request.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;

use access::Caller;
use characters::CharacterStore;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use command::{Command, Context, Effect, Trait};
use kit::env::Env;
use kit::{Kind, Result, store};
use modes::{Destination, ModelIds, Router};
use output::{Report, View};
use serde::Serialize;
use services::ollama::Ollama;

const PROMPT_LIMIT: u64 = 16 << 20;
/// In characters.
const MEMORY_BUDGET: usize = 4000;

/// For a runtime's plugin: read a request on stdin, and print its model, character and memories
#[derive(Args)]
pub struct PrepareTurn {
    /// The conversation. Once it has had a local turn, all later ones are local
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    conversation: String,
    /// The agent's name, for the tool policy
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Keep it local, as there is more to the turn than its text
    #[arg(long)]
    local: bool,
}

#[derive(Serialize)]
pub struct PreparedTurn {
    destination: Destination,
    provider: String,
    model: String,
    reason: String,
    /// Whether the conversation was unknown. If it has earlier turns, nobody has judged them.
    is_new: bool,
    character: String,
    memories: String,
    /// For the commands that the turn runs.
    environment: BTreeMap<&'static str, String>,
    /// Names of files and folders that the turn has no business with.
    off_limits: Vec<String>,
}

impl Command for PrepareTurn {
    const NAME: &str = "prepare-turn";
    const EFFECT: Effect = Effect::Serves;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = PreparedTurn;

    fn run(self, context: &mut Context) -> Result<PreparedTurn> {
        if context.caller().is_agent() {
            return Err(Kind::Blocked.error("blocked: this is for a runtime's plugin, not for the commands of a turn"));
        }
        let (prompt, settings) = (read_prompt()?, context.settings()?.clone());
        let history = RouteHistory::of(settings.env(), &self.conversation);
        let (destination, model, reason) = if self.local || history.has_been(Destination::Local)? {
            (Destination::Local, ModelIds::load(&settings)?.local().to_owned(), "this conversation stays local".into())
        } else {
            let route = Router::new(&settings)?.route(&prompt);
            (route.destination, route.model, route.reason)
        };
        let is_new = !history.has_been(Destination::Local)? && !history.has_been(Destination::Cloud)?;
        history.mark(destination)?;

        let is_cloud = destination == Destination::Cloud;
        let (provider, name) = model.split_once('/').unwrap_or_default();
        let checked = (!is_cloud).then(|| Ollama::new(&settings)?.find_local(name));
        // If Ollama is down, the runtime will say so.
        checked.and_then(Result::err).filter(|error| error.kind == Kind::Blocked).map_or(Ok(()), Err)?;
        let reader = if is_cloud { settings.for_caller(settings.env().caller().for_cloud()) } else { settings.clone() };
        let zone = command::ZoneOption::default().for_showing(context);
        // A damaged profile or store must not stop the turn, so it only adds a note.
        let mut or_note = |text: Result<String>| text.map_err(|error| context.note(error.message)).unwrap_or_default();
        let character = CharacterStore::new(settings.env()).active(None).and_then(|character| {
            if is_cloud { agent::character_for_cloud(&settings, &character) } else { Ok(character.prompt()) }
        });
        let variables = [
            (Caller::MODEL, Some(model.clone())),
            (Caller::AGENT, self.agent),
            (Caller::CLOUD, is_cloud.then(|| "1".into())),
        ];
        Ok(PreparedTurn {
            destination,
            provider: provider.into(),
            model: name.into(),
            reason,
            is_new,
            character: or_note(character),
            memories: or_note(agent::recall(&reader, &prompt, MEMORY_BUDGET, zone).map(|briefing| briefing.context)),
            environment: variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            off_limits: if is_cloud { off_limits(settings.env()) } else { Vec::new() },
        })
    }
}

impl Report for PreparedTurn {
    fn view(&self) -> View {
        View::Json
    }
}

/// Where a conversation's turns have gone. Marks are only ever added, so they need no lock.
struct RouteHistory(PathBuf);

impl RouteHistory {
    fn of(env: &Env, conversation: &str) -> Self {
        let name: String =
            conversation.chars().take(200).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
        Self(env.data_dir().join("routed").join(name))
    }

    fn file(&self, destination: Destination) -> PathBuf {
        self.0.with_extension(if destination == Destination::Local { "local" } else { "cloud" })
    }

    fn has_been(&self, destination: Destination) -> Result<bool> {
        Ok(store::read_text(&self.file(destination), 1 << 20)?.is_some())
    }

    fn mark(&self, destination: Destination) -> Result<()> {
        if self.has_been(destination)? { Ok(()) } else { store::replace(&self.file(destination), b"") }
    }
}

fn read_prompt() -> Result<String> {
    let mut prompt = String::new();
    match std::io::stdin().take(PROMPT_LIMIT + 1).read_to_string(&mut prompt) {
        Ok(length) if length as u64 <= PROMPT_LIMIT => Ok(prompt),
        Ok(_) => Err(Kind::Usage.error(format!("the request is larger than {} MiB", PROMPT_LIMIT >> 20))),
        Err(error) => Err(Kind::Usage.error(format!("cannot read the request from stdin: {error}"))),
    }
}

fn off_limits(env: &Env) -> Vec<String> {
    let data = env.data_dir();
    let data = data.strip_prefix(env.home()).unwrap_or(&data).display().to_string();
    [&data, ".config/homeai", ".config/moltbot-ha", "USER.md", "MEMORY.md", "memory/20", Caller::CLOUD]
        .map(str::to_owned)
        .into()
}
