//! `homeai connect` and `homeai disconnect`: the skills, and the settings that keep an agent runtime within bounds.

mod document;
mod home_assistant;
mod key;
mod openclaw;
mod plan;
mod runtime;
mod wanted;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use command::{Command, Context, Effect, Trait};
use kit::Result;
use output::{Cell, Report, Table, View};
pub use plan::files_with_key;
use plan::{Change, Plan};
use runtime::Runtime;
use serde::Serialize;
use wanted::Wanted;

use crate::setup::search_path::SearchPath;

// A doc comment here would replace the commands' help.
#[derive(Args)]
struct Target {
    /// openclaw, claude, codex, home-assistant, or the path of a folder for the skills, such as ./skills
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    runtime: String,
    /// Show what would change; change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Target {
    fn apply(&self, runtime: &Runtime, wanted: Wanted, context: &mut Context) -> Result<Changes> {
        let changes = Plan::carry_out(&context.env, runtime, &wanted, self.dry_run)?;
        context.note_all(wanted.notes);
        Ok(Changes { can_read: wanted.can_read, ..self.report(changes, context) })
    }

    fn report(&self, changes: Vec<Change>, context: &mut Context) -> Changes {
        if self.dry_run {
            context.note("this was a dry run; nothing has changed");
        }
        Changes { dry_run: self.dry_run, changes, can_read: Vec::new() }
    }
}

/// Install homeai's skills in an agent runtime, or make homeai Home Assistant's voice agent
#[derive(Args)]
#[command(
    after_help = "Examples:\n  homeai connect openclaw --dry-run\n  homeai connect claude --key\n  homeai connect home-assistant\n  homeai connect ./skills"
)]
pub struct Connect {
    /// For home-assistant, the address at which it reaches the bridge [default: from the settings]
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    target: Target,
    /// Give it a key in place of Home Assistant's token: the one in HOMEAI_KEY, or else a new one
    #[arg(long)]
    key: bool,
}

/// Undo `connect`. Files and settings that you have edited since are kept
#[derive(Args)]
pub struct Disconnect {
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
pub struct Changes {
    dry_run: bool,
    changes: Vec<Change>,
    can_read: Vec<&'static str>,
}

impl Command for Connect {
    const NAME: &str = "connect";
    const EFFECT: Effect = Effect::SetsUp;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Changes;

    fn run(self, context: &mut Context) -> Result<Changes> {
        if self.target.runtime == home_assistant::NAME {
            if self.key {
                return Err(kit::Kind::Usage.error("Home Assistant takes the bridge's token, and no --key"));
            }
            let changes = home_assistant::connect(self.url.as_deref(), self.target.dry_run, context)?;
            return Ok(self.target.report(changes, context));
        }
        if self.url.is_some() {
            return Err(kit::Kind::Usage.error("--url is only for `homeai connect home-assistant`"));
        }
        let runtime = Runtime::named(&self.target.runtime, &context.env)?;
        let mut wanted = if self.key { runtime.wanted_with_key(true, context)? } else { runtime.wanted(context)? };
        if self.key && !self.target.dry_run {
            // A key cannot be shown again, so it is made only once it is known that the runtime can take it.
            Plan::carry_out(&context.env, &runtime, &wanted, true)?;
            wanted = runtime.wanted_with_key(false, context)?;
        }
        if SearchPath::of(&context.env).program("ha-ctl").is_none() {
            wanted.notes.push("the skills need the tools on PATH, and ha-ctl is not; run `homeai install`".into());
        }
        self.target.apply(&runtime, wanted, context)
    }
}

impl Command for Disconnect {
    const NAME: &str = "disconnect";
    const EFFECT: Effect = Effect::SetsUp;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Changes;

    fn run(self, context: &mut Context) -> Result<Changes> {
        if self.target.runtime == home_assistant::NAME {
            let changes = home_assistant::disconnect(self.target.dry_run, context)?;
            return Ok(self.target.report(changes, context));
        }
        let runtime = Runtime::named(&self.target.runtime, &context.env)?;
        self.target.apply(&runtime, Wanted::default(), context)
    }
}

impl Report for Changes {
    fn view(&self) -> View {
        let row = |change: &Change| {
            [change.action.to_owned(), change.file.display().to_string(), change.detail.clone()].map(Cell::from)
        };
        let table = Table::new(["Change", "File", "Detail"], self.changes.iter().map(row)).or_say("nothing to change");
        let reads: String = self.can_read.iter().map(|line| format!("\n- {line}")).collect();
        let reads = (!reads.is_empty()).then(|| View::Text(format!("What the model can read:{reads}")));
        View::Stack([table.into()].into_iter().chain(reads).collect())
    }
}
