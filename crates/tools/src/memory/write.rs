use agent::DeletedText;
use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::{Kind, Result};
use memory::Note;
use output::{Report, View};
use serde::Serialize;

use super::erase::erase_copies;
use super::options::{self, CharacterOption};
use command::{Command, Context, Effect, ZoneOption};

/// Add a paragraph to a Markdown note, or replace the note
#[derive(Args)]
pub(super) struct Write {
    /// memory, user, soul, today, yesterday or a date
    note: String,
    /// Markdown
    #[arg(allow_hyphen_values = true, value_parser = options::text)]
    text: String,
    /// Replace all that the note holds
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Written {
    file: String,
    replaced: bool,
}

impl Write {
    fn note(&self, context: &mut Context) -> Result<Note> {
        let note = options::note(&self.note, self.zone, context)?.ok_or_else(|| {
            Kind::Usage
                .error(format!("there is no note {:?} to write", self.note))
                .hint("name memory, user, soul, today, yesterday or a date such as 2027-03-18")
        })?;
        if context.caller().is_shared() && !matches!(note, Note::Log(_)) {
            return Err(Kind::Blocked.error("blocked: from a shared channel, only the day's log can be written"));
        }
        Ok(note)
    }
}

impl Command for Write {
    const NAME: &str = "write";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[command::Trait] = &[command::Trait::UsesMachine];
    type Output = Written;

    fn run(self, context: &mut Context) -> Result<Written> {
        let note = self.note(context)?;
        if !self.replace {
            let file = CharacterOption::default().with(context, |memories| memories.append(note, &self.text))?;
            return Ok(Written { file, replaced: false });
        }
        let (old, file) = CharacterOption::default().with(context, |memories| {
            // A note that cannot be read can still be replaced.
            let old = memories.get(Ok(note)).map(|page| page.content).unwrap_or_default();
            Ok((old, memories.replace(note, &self.text)?))
        })?;
        // A heading or a single word would match turns that have nothing to do with the note.
        let is_statement = |line: &&str| !line.starts_with('#') && line.split_whitespace().count() > 2;
        let removed = old.lines().filter(is_statement).filter(|line| !DeletedText::new(line).is_in(&self.text));
        erase_copies(removed, context)?;
        Ok(Written { file, replaced: true })
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        self.note(context).map(drop)
    }
}

impl Report for Written {
    fn view(&self) -> View {
        View::Text(format!("{} {}", if self.replaced { "replaced" } else { "added to" }, self.file))
    }
}
