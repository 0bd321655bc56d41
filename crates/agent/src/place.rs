//! Where a message comes from, and who follows its turn.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{Id, ModelChoice};

/// The agent whose policy applies, unless another is named.
pub(crate) const DEFAULT_AGENT: &str = "assistant";

/// Where a message comes from, and so who reads the answer.
#[derive(Debug, Clone)]
pub struct Place {
    /// The conversation.
    pub conversation: Id,
    /// How the answer arrives.
    pub medium: Medium,
    /// The voice satellite, which may have a character of its own.
    pub satellite: Option<String>,
    /// The language that is spoken there [default: the house's].
    pub language: Option<String>,
    /// Whether a group reads along.
    pub is_shared: bool,
    /// Which critical actions a yes from here can confirm.
    pub may_confirm: MayConfirm,
    /// The agent whose policy holds, unless `HOMEAI_AGENT` names one [default: assistant].
    pub agent: Option<String>,
    /// The model that is asked for. The privacy mode may override it.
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
    /// Nobody waits for it: a job or a hook began the turn.
    Unattended,
    /// In a chat app, which can show the colour picker. This is the name of its channel.
    #[serde(untagged)]
    Chat(&'static str),
}

impl Place {
    /// What hooks are told about it.
    pub(crate) fn hook_details(&self) -> Value {
        json!({"sessionId": self.conversation.to_string(), "medium": self.medium})
    }

    /// A private place in which nobody can confirm anything.
    pub fn new(conversation: Id, medium: Medium) -> Self {
        Self {
            conversation,
            medium,
            satellite: None,
            language: None,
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
    fn wants_to_stop(&mut self) -> bool {
        false
    }
}

/// A listener that shows nothing, for a caller who waits for the whole answer.
pub struct SilentListener;

impl Listener for SilentListener {}
