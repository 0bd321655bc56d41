use characters::CharacterStore;
use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::{Kind, Result};
use memory::{Added, Scope};
use output::{Report, View};
use serde::Serialize;

use super::options::{self, CharacterOption};
use super::view;
use command::{Command, Context, Effect};

/// Remember something
#[derive(Args)]
pub(super) struct Add {
    /// personal, for one character alone, or general, for all
    #[arg(value_name = "TYPE")]
    scope: Scope,
    /// One fact, as a sentence that makes sense by itself
    #[arg(allow_hyphen_values = true, value_parser = options::text)]
    text: String,
    /// preference, fact, routine, or a word of your own [default: fact]
    #[arg(long, value_parser = options::category)]
    category: Option<String>,
    #[command(flatten)]
    character: CharacterOption,
}

#[derive(Serialize)]
pub(super) struct Stored(Added);

impl Add {
    fn check(&self) -> Result<()> {
        if self.scope == Scope::General && self.character.character_id.is_some() {
            return Err(Kind::Usage
                .error("a general memory is known to every character, so it takes no --character-id")
                .hint("for that character alone: memory-ctl add personal"));
        }
        Ok(())
    }
}

impl Command for Add {
    const NAME: &str = "add";
    const EFFECT: Effect = Effect::Writes;
    type Output = Stored;

    fn run(self, context: &mut Context) -> Result<Stored> {
        let named = self.character.character_id.clone();
        self.check()?;
        let mut added =
            self.character.with(context, |memories| memories.add(self.scope, &self.text, self.category.as_deref()))?;
        if !added.stored {
            context.note("that was remembered already");
        }
        if let Some(old) = &added.may_replace {
            let mut delete = vec!["memory-ctl", "delete", &old.id];
            delete.extend(named.iter().flat_map(|id| ["--character-id", id.as_str()]));
            context.note(format!("this may replace {:?}; if so: {}", old.content, kit::text::command_line(delete)));
        }
        if let Some(id) = named.filter(|id| matches!(CharacterStore::new(&context.env).get(id), Ok(None))) {
            context.note(format!("no character has the id {id} yet; `character-ctl list` shows the ids"));
        }
        // As a step or a job, the text comes from a stored command line that the caller may not read.
        if context.caller().is_outsider() && !context.is_top_level() {
            added.item.content = "(withheld from this caller)".into();
        }
        Ok(Stored(added))
    }

    fn validate_job(self, _: DateTime<Tz>, _: &mut Context) -> Result<()> {
        self.check()
    }
}

impl Report for Stored {
    fn view(&self) -> View {
        view::table([&self.0.item]).into()
    }
}
