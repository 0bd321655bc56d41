//! The interface through which the assistant runs commands. The tools implement it in another crate.

use access::Grant;

use chrono_tz::Tz;
use kit::env::Env;
use kit::{Error, Result};
use modes::Category;
use output::{Form, render_remarks};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Carries out commands for the caller that an [`Env`] names.
pub trait Runner: Send + Sync {
    /// Runs one command, with the settings as they are now.
    fn run(&self, env: &Env, request: &CommandRequest) -> Outcome;

    /// Whether a command line could change anything.
    fn writes(&self, words: &[String]) -> bool;

    /// A command line as it may be shown: without codes.
    fn shown(&self, words: &[String]) -> String;

    /// The home's time zone.
    fn zone(&self, env: &Env) -> Result<Tz>;
}

/// A command to run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CommandRequest {
    /// The tool's name and its arguments.
    pub words: Vec<String>,
    /// What a person has agreed to, as an earlier [`Confirmation::grant`].
    pub agreed: Option<Grant>,
    /// Whether it is a message that may not be meant for the house at all. See [`Outcome::NotUnderstood`].
    pub is_tentative: bool,
    /// Whether nobody here can confirm an opening, so that the owner is asked on a phone if one is set up.
    pub asks_owner: bool,
    /// The [`CommandResult::call_history`] of the turn so far, none of which is done again.
    pub earlier: Vec<String>,
}

/// How a [`CommandRequest`] ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Outcome {
    /// It ran, or was refused.
    Ran(CommandResult),
    /// Nothing has happened, and a person has to agree first.
    Asked(Confirmation),
    /// Nothing has happened, as a tentative request was not understood, for this reason.
    NotUnderstood(Error),
}

/// The result of a command.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CommandResult {
    /// What a pipe would have got, with the notes and the error.
    pub text: String,
    /// What a write was seen to do, in a sentence or two.
    pub spoken: String,
    /// Its value, if it was run with `--json`.
    pub value: Value,
    /// A picture that it took: its media type, and its bytes in Base64.
    pub picture: Option<(String, String)>,
    /// Its failure.
    pub error: Option<Error>,
    /// Whether it got so far that it may have changed something.
    pub may_have_run: bool,
    /// Whether it cannot have made a speaker say anything, now or later.
    pub is_silent: bool,
    /// What it did that must not happen twice, as keys that only the runner reads.
    pub call_history: Vec<String>,
    /// The skills whose scripts had a part in the text.
    pub scripts: Vec<String>,
    /// What the text is about, for the privacy mode, besides what its words tell.
    pub categories: Vec<Category>,
    /// Whether its label allows any reader to see the text, so that its words need no check.
    pub is_cleared: bool,
}

/// What a person has to agree to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Confirmation {
    /// The question for a screen.
    pub text: String,
    /// The question for a listener.
    pub spoken: String,
    /// Whether it only locks, arms or closes something.
    pub is_securing: bool,
    /// Exactly what a yes covers.
    pub grant: Grant,
    /// The error for a caller who cannot be asked.
    pub refusal: Error,
}

impl CommandRequest {
    pub(crate) fn of(words: &[&str]) -> Self {
        Self { words: words.iter().map(|word| (*word).to_owned()).collect(), ..Self::default() }
    }
}

impl Outcome {
    /// The outcome for a caller who asks nobody.
    pub fn ended(self) -> CommandResult {
        let error = match self {
            Self::Ran(ran) => return ran,
            Self::Asked(asked) => asked.refusal,
            Self::NotUnderstood(error) => error,
        };
        error.into()
    }
}

impl From<Error> for CommandResult {
    fn from(error: Error) -> Self {
        Self { text: render_remarks(&[], Some(&error), Form::Pipe), error: Some(error), ..Self::default() }
    }
}
