//! A command that has been parsed, and what can be told of it without running it.

use std::time::Duration;

use access::Caller;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use hass::write::{Mode, Options};
use kit::Result;
use kit::env::Env;

use crate::context::{Context, Entry, Tool, Tools};
use crate::table::{Effect, Trait};

/// A command with its arguments.
pub struct Invocation {
    /// The tool.
    pub tool: &'static Tool,
    /// The command.
    pub entry: &'static Entry,
    /// How it is to act on the house, and its words.
    pub options: Options,
    /// For a routine's step, who saved it. Their limits hold as well as the caller's.
    pub author: Caller,
    pub(crate) matches: ArgMatches,
}

impl Context {
    /// The tool of the running command.
    pub fn running_tool(&self) -> Option<&'static Tool> {
        self.tool
    }
}

impl Invocation {
    /// Does `work` with the rights that the caller and the author both have.
    pub(crate) fn as_its_caller<T>(&self, context: &mut Context, work: impl FnOnce(&mut Context) -> T) -> T {
        if self.author.is_owner() {
            return work(context);
        }
        context.as_caller(context.caller().with_author(&self.author), work)
    }

    /// Whether `--json` was given.
    pub fn wants_json(&self) -> bool {
        self.matches.get_flag("json")
    }

    /// Whether an option was given that only homeai's own processes pass to each other.
    pub fn has_hidden_option(&self) -> bool {
        let is_given = |id: &str| self.matches.value_source(id) == Some(ValueSource::CommandLine);
        self.entry.definition().get_arguments().any(|option| option.is_hide_set() && is_given(option.get_id().as_str()))
    }

    /// Whether the command or its tool has a trait.
    pub fn has(&self, wanted: Trait) -> bool {
        self.tool.has(self.entry, wanted)
    }

    /// Whether running it could change anything.
    pub fn writes(&self) -> bool {
        !matches!(self.entry.effect, Effect::Reads | Effect::Streams) && self.options.mode == Mode::Send
    }

    /// The arguments that every command with the given trait takes, if this command has the trait.
    pub fn arguments<A: Args>(&self, declared: Trait) -> Option<A> {
        if self.has(declared) { A::from_arg_matches(&self.matches).ok() } else { None }
    }

    /// Fails if stored data that it needs, such as its routine, is missing or invalid.
    pub fn validate(&self, env: &Env, tools: Tools) -> Result<()> {
        (self.entry.validate)(&self.matches, env, tools)
    }

    /// How long it may wait by its own `--timeout`.
    pub fn longest_wait(&self) -> Duration {
        let is_given = self.matches.ids().any(|id| id == "timeout")
            && self.matches.value_source("timeout") == Some(ValueSource::CommandLine);
        // The default of any other command is only an upper bound on something that is usually quick.
        let counts = is_given || self.has(Trait::Waits);
        let timeout = self.matches.try_get_one::<Duration>("timeout").ok().flatten();
        timeout.copied().filter(|_| counts).unwrap_or_default()
    }
}
