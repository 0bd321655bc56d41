//! The one error type: what failed, what to try next, and the exit code that goes with it.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The result of anything that can fail in homeai.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of failure an error is. The name is its `code` in JSON, the number its exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It was tried and did not work.
    Failed = 1,
    /// A bad command line, value or settings file.
    Usage = 2,
    /// A person has to agree first. Nothing was sent.
    NeedsConfirmation = 3,
    /// The settings forbid it. Nothing was sent.
    Blocked = 4,
    /// A name fits nothing, or several things equally.
    NotFound = 5,
    /// A service cannot be reached, or refuses the token.
    Unreachable = 6,
    /// It was sent but not seen to happen, and must not be sent again.
    Unconfirmed = 7,
}

impl Kind {
    /// The status that a process ends with.
    pub fn exit_code(self) -> u8 {
        self as u8
    }

    /// An error of this kind.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into(), hint: None, candidates: Vec::new(), approval: None, cause: None }
    }
}

/// A cause of failure that other code acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// A service refuses the token or this machine. Trying again may get it banned.
    LoginRefused,
    /// A name fits several things.
    Ambiguous,
    /// A device lacks the feature.
    Unsupported,
    /// The guard's lists forbid it.
    BlockList,
    /// It opens something, and this caller cannot confirm that for itself.
    NeedsOwner,
    /// A connection failed or broke, for another reason than a host name or a certificate.
    NoAnswer,
    /// A text is no sentence about the house, as far as could be told.
    NotUnderstood,
    /// A request has turned out to be a question, and ends before the guard.
    NothingToWrite,
}

/// A failure, told so that a person or an agent knows what to do next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Error {
    /// What sort of failure this is.
    #[serde(rename = "code")]
    pub kind: Kind,
    /// What failed, and why.
    pub message: String,
    /// What to try next; a command where there is one.
    pub hint: Option<String>,
    /// Known names that the user may have meant, each fit to be typed.
    pub candidates: Vec<String>,
    /// The id of the request that the owner was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Box<str>>,
    /// The cause, if other code acts on it. No code reads a message or a hint for that.
    #[serde(skip)]
    pub cause: Option<Cause>,
}

impl Error {
    /// Says what to try next.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Records the cause.
    #[must_use]
    pub fn caused_by(mut self, cause: Cause) -> Self {
        self.cause = Some(cause);
        self
    }

    /// Whether it has this cause.
    pub fn is(&self, cause: Cause) -> bool {
        self.cause == Some(cause)
    }

    /// Offers names that the user may have meant.
    #[must_use]
    pub fn candidates(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.candidates = names.into_iter().map(Into::into).collect();
        self
    }

    /// Puts `context` in front of the message: the step, file or item that it is about.
    #[must_use]
    pub fn about(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    /// A file operation that failed, as in `cannot read PATH: why`.
    pub fn file(verb: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Kind::Failed.error(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
