//! From words to a command that is ready to run.

use std::time::Duration;

use clap::ArgMatches;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use hass::guard::Consent;
use hass::write::{Mode, Options, Wait};
use kit::output::AnyReport;
use kit::{Error, Kind, Result};

use crate::command::{self, Acting};
use crate::{Context, Effect, Entry, Tool, Trait};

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

/// A command with its arguments.
pub struct Invocation {
    /// The tool.
    pub tool: &'static Tool,
    /// The command.
    pub entry: &'static Entry,
    /// How it is to act on the house, and its words.
    pub options: Options,
    pub(crate) matches: ArgMatches,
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
            let acting = command::read::<Acting>(&matches)?;
            options.consent = if acting.force { Consent::Given } else { Consent::None };
            options.mode = if acting.dry_run { Mode::DryRun } else { Mode::Send };
            options.wait = if acting.no_wait { Wait::No } else { acting.timeout.map_or(Wait::Usual, Wait::For) };
        }
        Ok(Parsed::Run(Box::new(Invocation { tool: self, entry, options, matches })))
    }
}

impl Invocation {
    /// Whether `--json` was given.
    pub fn wants_json(&self) -> bool {
        self.matches.get_flag("json")
    }

    /// Fails if stored data that it needs, such as its routine, is missing or invalid.
    pub(crate) fn validate(&self, env: &kit::env::Env) -> Result<()> {
        (self.entry.validate)(&self.matches, env)
    }

    /// How long it may wait by its own `--timeout`.
    pub(crate) fn longest_wait(&self) -> Duration {
        let is_given = self.matches.ids().any(|id| id == "timeout")
            && self.matches.value_source("timeout") == Some(ValueSource::CommandLine);
        // The default of any other command is only an upper bound on something that is usually quick.
        let counts = is_given || self.entry.name == "wait";
        let timeout = self.matches.try_get_one::<Duration>("timeout").ok().flatten();
        timeout.copied().filter(|_| counts).unwrap_or_default()
    }

    pub(crate) fn has(&self, wanted: Trait) -> bool {
        self.tool.has(self.entry, wanted)
    }

    /// Runs the command as it was typed.
    pub fn run(&self, context: &mut Context) -> Result<Box<dyn AnyReport>> {
        self.run_with(self.options.clone(), context)
    }

    /// A command that another runs shares its context, and so its connection.
    pub(crate) fn run_with(&self, options: Options, context: &mut Context) -> Result<Box<dyn AnyReport>> {
        const DEEPEST: u8 = 8;
        if context.depth == DEEPEST {
            return Err(Kind::Usage.error("routines and jobs run each other in a cycle"));
        }
        self.authorise(context)?;
        context.topics.extend(self.tool.topic);
        context.has_recalled |= self.has(Trait::PrintsMemories);
        let options = Options { run: context.options.run.clone(), ..options };
        let outer = std::mem::replace(&mut context.options, options);
        context.depth += 1;
        // Only the house's writes are counted one by one. Any other command may have written before it failed.
        let may_write_uncounted = !matches!(self.entry.effect, Effect::Reads | Effect::Acts);
        let report = self.between_hooks(context, |context| {
            let writes = context.writes;
            let report = (self.entry.run)(&self.matches, context);
            context.writes += usize::from(may_write_uncounted);
            // It stopped because it had read its times in a zone that the house no longer has.
            let is_repeated = context.take_zone_change() && context.writes == writes;
            if is_repeated { (self.entry.run)(&self.matches, context) } else { report }
        });
        context.depth -= 1;
        context.options = outer;
        report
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
