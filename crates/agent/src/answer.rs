//! The result of a turn.

use kit::Error;
use serde::Serialize;

use crate::Place;

/// How a turn ended.
#[derive(Debug, Default, Serialize)]
pub struct Answer {
    /// What the assistant says. After a failure, it is what had been done by then.
    #[serde(rename = "answer")]
    pub text: String,
    /// The conversation.
    pub conversation: String,
    /// The model that answered; `None` if it took none.
    pub model: Option<String>,
    /// The commands that ran, without codes.
    pub commands: Vec<String>,
    /// Whether the listener has shown the text already.
    #[serde(skip)]
    pub is_shown: bool,
    /// What the person has to agree to before the turn goes on.
    #[serde(skip)]
    pub question: Option<Question>,
    /// The lights to show the colour picker for.
    #[serde(skip)]
    pub palette: Option<String>,
    /// Why the turn did not come to its end.
    #[serde(skip)]
    pub failure: Option<Error>,
    /// Why the message could not be carried out without a model.
    #[serde(skip)]
    pub not_understood: Option<Error>,
    /// What the owner should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// A request for confirmation, in our words and not the model's.
#[derive(Debug, Clone)]
pub struct Question {
    /// What [`Assistant::decide`](crate::Assistant::decide) has to be given.
    pub token: String,
    /// The question.
    pub text: String,
}

impl Answer {
    pub(crate) fn saying(place: &Place, text: &str) -> Self {
        Self { text: text.into(), conversation: place.conversation.to_string(), ..Self::default() }
    }

    /// All that a person has to be told, for a channel that has no other place for failures.
    pub fn in_full(&self) -> String {
        let failure = self.failure.as_ref().map(|error| format!("That did not work: {error}."));
        let question = self.question.as_ref().map(|question| question.text.clone());
        let parts = [self.text.clone()].into_iter().chain(failure).chain(question);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self { failure: Some(error), ..Self::default() }
    }
}
