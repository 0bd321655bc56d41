//! The arguments that several commands share.

use characters::CharacterId;
use chrono::Days;
use chrono_tz::Tz;
use clap::Args;
use kit::{Kind, Result};
use memory::{Audience, MemoryStore, Note, Scope};
use modes::classifier::Classifier;

use super::progress;
use command::{Context, ZoneOption};

#[derive(Args, Default)]
pub(super) struct CharacterOption {
    /// Whose personal memories [default: the active character's]
    #[arg(long, value_name = "ID")]
    pub character_id: Option<CharacterId>,
}

#[derive(Args)]
pub(super) struct ScopeOptions {
    /// Only personal or only general memories
    #[arg(long = "type", value_name = "TYPE")]
    pub scope: Option<Scope>,
    #[command(flatten)]
    pub character: CharacterOption,
}

impl CharacterOption {
    /// Runs `work` on this character's memories as the caller may see them, and labels the output.
    pub fn with<T>(self, context: &mut Context, work: impl FnOnce(&mut MemoryStore) -> Result<T>) -> Result<T> {
        let mut memories = MemoryStore::open(context.settings()?, self.character_id.clone())?;
        self.character_id.iter().try_for_each(|id| memories.require_id(id))?;
        memories.audience = audience(context);
        context.label_private_store();
        let bar = progress::bar(context, "indexing", "{pos}/{len}");
        memories.on_progress = Box::new(move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        let outcome = work(&mut memories);
        context.note_all(std::mem::take(&mut memories.remarks));
        outcome
    }
}

/// Tells an outsider what was withheld. The count does not depend on the query, so it gives nothing away.
pub(super) fn note_withheld(memories: &mut MemoryStore, scope: Option<Scope>) -> Result<()> {
    if matches!(memories.audience, Audience::Outside(_)) {
        let personal = kit::text::count(memories.count_withheld(scope, false)?, "private memory");
        memories
            .remarks
            .push(format!("withheld from this caller: {personal}, the notes, and any text that is sensitive"));
    }
    Ok(())
}

/// Tells an outsider how many memories a listing lacks, and returns that number.
pub(super) fn note_missing_rows(memories: &mut MemoryStore, scope: Option<Scope>) -> Result<usize> {
    let count = memories.count_withheld(scope, true)?;
    if count > 0 {
        memories.remarks.push(format!("withheld from this caller: {}", kit::text::count(count, "private memory")));
    }
    Ok(count)
}

fn audience(context: &mut Context) -> Audience {
    if context.caller().is_cloud() && !Classifier::new(&context.env).is_installed() {
        context.note(
            "no memory is shared with the cloud until the classifier is installed; run `memory-ctl model install`",
        );
    }
    agent::privacy::audience(&context.env)
}

/// A text to keep. It may start with a hyphen, but what looks like standard input or a mistyped option is a mistake.
pub(super) fn text(text: &str) -> Result<String, &'static str> {
    let is_option = |name: &str| name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace);
    match text.trim() {
        "-" => Err("standard input is not read; give the text itself, or \"$(cat)\""),
        word if word.strip_prefix("--").is_some_and(is_option) => Err("there is no such option"),
        _ => Ok(text.into()),
    }
}

/// A category as it is stored.
pub(super) fn category(text: &str) -> Result<String, &'static str> {
    let text = text.trim().to_lowercase();
    let is_word = (1..=40).contains(&text.len()) && text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if is_word { Ok(text) } else { Err("expected one word, such as preference, fact or routine") }
}

/// The note that goes by `name`. Only `today` and `yesterday` need a time zone.
pub(super) fn note(name: &str, zone: ZoneOption, context: &mut Context) -> Result<Option<Note>> {
    let days_ago = match name.trim().to_lowercase().as_str() {
        "today" | "log" => 0,
        "yesterday" => 1,
        _ => return Ok(Note::named(name)),
    };
    // A line in the neighbouring day's log is better than a line lost.
    let zone = match zone.resolve(context) {
        Err(error) if error.kind != Kind::Usage => {
            context.note(format!("the day is taken in UTC, as {error}"));
            Tz::UTC
        }
        zone => zone?,
    };
    Ok(Some(Note::Log(context.env.now().with_timezone(&zone).date_naive() - Days::new(days_ago))))
}
