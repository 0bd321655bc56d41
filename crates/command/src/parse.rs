//! From words to a command that is ready to run.

use access::{Caller, Consent};
use clap::error::ErrorKind;
use hass::write::{Mode, Options, Wait};
use kit::{Error, Kind, Result};

use crate::context::{Entry, Tool, Tools};
use crate::invocation::Invocation;
use crate::table::{self, Acting, Effect};

/// A command's name, and a word that another tool has for the same.
const SYNONYMS: [(&str, &str); 6] = [
    ("delete", "remove"),
    ("remove", "delete"),
    ("show", "info"),
    ("info", "show"),
    ("describe", "show"),
    ("describe", "info"),
];

/// What a command line asks for.
pub enum Parsed {
    /// To run a command.
    Run(Box<Invocation>),
    /// To be shown this help or version.
    Text(clap::builder::StyledStr),
}

impl Tools {
    /// Reads a whole command line, with the tool's name first.
    pub fn parse(self, words: &[String]) -> Result<Parsed> {
        let words = words.strip_prefix(&["homeai".to_owned()]).unwrap_or(words);
        let (name, words) = words.split_first().ok_or_else(|| Kind::Usage.error("the command is empty"))?;
        let Some(tool) = self.find(name) else {
            let names: Vec<_> = self.iter().map(|tool| tool.name).collect();
            return Err(Kind::Usage
                .error(format!("{name:?} is not one of homeai's tools"))
                .candidates(language::names::closest(name, names.iter().copied()))
                .hint(format!("no shell is involved; the tools are {}", names.join(", "))));
        };
        tool.parse(name, words)
    }

    /// Reads the command line of any program: a tool, or `homeai` with one of its own commands. `whole` is as for
    /// [`Tool::parse_with`].
    pub fn parse_program(
        self,
        homeai: &'static Tool,
        words: &[String],
        whole: impl FnOnce() -> clap::Command,
    ) -> Result<Parsed> {
        if words.iter().take(2).any(|word| self.find(word).is_some()) {
            return self.parse(words);
        }
        homeai.parse_with(homeai.name, words.get(1..).unwrap_or_default(), whole)
    }

    /// Reads a whole command line that is to run inside another command, as a routine's step or a job.
    pub fn parse_nested(self, words: &[String]) -> Result<Invocation> {
        let Parsed::Run(invocation) = self.parse(words)? else {
            return Err(Kind::Usage.error("that names no command to run"));
        };
        let is_forced = words.iter().take_while(|word| *word != "--").any(|word| word == "--force");
        match (invocation.entry.effect, invocation.options.mode) {
            _ if is_forced => Err(Kind::Usage.error("--force belongs to the whole run or job, not to a command in it")),
            (Effect::SetsUp | Effect::Streams | Effect::Serves, _) => Err(Kind::Usage
                .error(format!("`{} {}` runs only from a command line", invocation.tool.name, invocation.entry.name))),
            (_, Mode::DryRun) => Err(Kind::Usage.error("--dry-run belongs to the whole run, not to a command in it")),
            _ => Ok(*invocation),
        }
    }
}

impl Tool {
    /// Reads the words after the tool's name. `called_as` is that name.
    pub fn parse(&'static self, called_as: &str, words: &[String]) -> Result<Parsed> {
        self.parse_with(called_as, words, || self.definition())
    }

    /// Like [`parse`](Self::parse), with the definition to use for help and errors if the words name no command.
    pub fn parse_with(
        &'static self,
        called_as: &str,
        words: &[String],
        whole: impl FnOnce() -> clap::Command,
    ) -> Result<Parsed> {
        let name = self.names().find(|name| *name == called_as).unwrap_or(self.name);
        // Options may stand before the command's name.
        let (options, rest) = words.split_at(words.iter().take_while(|word| word.starts_with("--")).count());
        let length = |entry: &Entry| entry.name.split(' ').count();
        let is_called = |entry: &&Entry| entry.name.split(' ').eq(rest.iter().take(length(entry)));
        let is_synonym = |entry: &&Entry| rest.first().is_some_and(|word| SYNONYMS.contains(&(entry.name, word)));
        let called = self.commands.iter().filter(is_called).max_by_key(|entry| length(entry));
        let Some(entry) = called.or_else(|| self.commands.iter().find(is_synonym)) else {
            let words: Vec<_> = words.iter().filter(|word| *word != "--json").cloned().collect();
            let mut whole = whole().name(name).bin_name(name).no_binary_name(true);
            let error = whole.try_get_matches_from_mut(&words).err();
            return not_a_run(
                &error.unwrap_or_else(|| whole.error(ErrorKind::InvalidSubcommand, "name a command")),
                name,
                &words,
            );
        };

        let called: Vec<_> = [name].into_iter().chain(entry.name.split(' ')).map(String::from).collect();
        let mut arguments = [options, &rest[length(entry)..]].concat();
        (entry.respell)(&mut arguments);
        let title = format!("{name} {}", entry.name);
        let matches = match entry.definition().bin_name(&title).no_binary_name(true).try_get_matches_from(&arguments) {
            Ok(matches) => matches,
            Err(error) => return not_a_run(&error, &title, &arguments),
        };
        let mut options = Options { command: [called, arguments].concat(), ..Options::default() };
        if entry.effect == Effect::Acts {
            let acting = table::read::<Acting>(&matches)?;
            options.consent = if acting.force { Consent::Force } else { Consent::None };
            options.mode = if acting.dry_run { Mode::DryRun } else { Mode::Send };
            options.wait = if acting.no_wait { Wait::No } else { acting.timeout.map_or(Wait::Usual, Wait::For) };
        }
        Ok(Parsed::Run(Box::new(Invocation { tool: self, entry, options, author: Caller::default(), matches })))
    }
}

/// Clap reports help and the version as errors too.
fn not_a_run(error: &clap::Error, title: &str, words: &[String]) -> Result<Parsed> {
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            Ok(Parsed::Text(error.render()))
        }
        _ => Err(usage_error(error, title, words)),
    }
}

fn usage_error(error: &clap::Error, title: &str, words: &[String]) -> Error {
    use clap::error::ContextKind::{SuggestedArg, SuggestedSubcommand, SuggestedValue};
    let text = error.render().to_string();
    let summary = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    // Clap quotes what it did not expect, which may be a code.
    let redacted = words.iter().zip(hass::secrets::redact_words(words)).filter(|(word, shown)| *word != shown);
    let message = redacted.fold(summary.to_owned(), |message, (word, shown)| message.replace(word, &shown));
    let suggested = [SuggestedSubcommand, SuggestedArg, SuggestedValue].into_iter().filter_map(|kind| error.get(kind));
    let mut candidates: Vec<String> =
        suggested.flat_map(|names| names.to_string().split(", ").map(Into::into).collect::<Vec<_>>()).collect();
    // An agent tries what is suggested, and --force stands for a person's agreement.
    candidates.retain(|candidate| !candidate.ends_with("--force"));
    Kind::Usage
        .error(message.split_whitespace().collect::<Vec<_>>().join(" "))
        .candidates(candidates)
        .hint(format!("{title} --help"))
}
