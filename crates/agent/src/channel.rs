//! The one interface between the assistant and the ways to reach it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kit::Result;
use serde::Serialize;

use crate::{Assistant, Id, ModelChoice};

/// Takes a line for each thing that a server's owner may want to know. It is never given what people said.
pub type Log = Arc<dyn Fn(&str) + Send + Sync>;

/// A way to reach the assistant. It passes each message to [`Assistant::hear`] with its [`Place`], shows the answer,
/// and passes a person's reply to a question on to [`Assistant::decide`].
pub trait Channel: Send {
    /// Serves until `stop` is set.
    fn serve(self: Box<Self>, assistant: Arc<Assistant>, stop: &AtomicBool, log: Log) -> Result<()>;
}

/// Where a message comes from, and so who reads the answer.
#[derive(Debug, Clone)]
pub struct Place {
    /// The conversation.
    pub conversation: Id,
    /// How the answer arrives.
    pub medium: Medium,
    /// The voice satellite, which may have a character of its own.
    pub satellite: Option<String>,
    /// Whether a group reads along.
    pub is_shared: bool,
    /// Which critical actions a yes from here can confirm.
    pub may_confirm: MayConfirm,
    /// The agent whose policy holds, unless `HOMEAI_AGENT` names one [default: assistant].
    pub agent: Option<String>,
    /// The model that is asked for. The mode has the last word.
    pub model: Option<ModelChoice>,
}

/// Which critical actions a person's yes can confirm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MayConfirm {
    /// None, so nobody is asked.
    Nothing,
    /// Only locking, arming and closing.
    Securing,
    /// All of them.
    Anything,
}

/// How an answer arrives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    /// In a terminal or a pipe.
    Text,
    /// Spoken.
    Voice,
    /// In Slack, which can show the colour picker.
    Slack,
    /// Nobody waits for it: a job or a hook began the turn.
    Unattended,
}

impl Place {
    /// A private place in which nobody can confirm anything.
    pub fn new(conversation: Id, medium: Medium) -> Self {
        Self {
            conversation,
            medium,
            satellite: None,
            is_shared: false,
            may_confirm: MayConfirm::Nothing,
            agent: None,
            model: None,
        }
    }
}

/// Follows a turn as it goes.
pub trait Listener {
    /// Takes the next piece of the model's words, and returns whether it has shown it. What has been shown cannot be
    /// taken back, so a request that fails after that is not tried again.
    fn text(&mut self, _piece: &str) -> bool {
        false
    }

    /// Is told of a command that is about to run.
    fn command(&mut self, _line: &str) {}

    /// Whether the person wants the turn to end.
    fn has_had_enough(&mut self) -> bool {
        false
    }
}

/// Waits for the whole answer.
pub struct Quiet;

impl Listener for Quiet {}
