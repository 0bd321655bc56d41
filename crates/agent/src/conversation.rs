//! What a file in `conversations/` holds.

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const LONGEST_TITLE: usize = 60;
/// The result of a call that has none, because the process ended.
const INTERRUPTED: &str = "The turn was cut off here. This may have been carried out: check before you repeat it.";

/// A conversation.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Conversation {
    /// The name of its file.
    pub id: String,
    /// The start of its first message.
    pub title: String,
    /// When it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<DateTime<Utc>>,
    /// When it last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<DateTime<Utc>>,
    /// Its messages. Each of the user's begins a turn.
    pub messages: Vec<Message>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// Who a message is from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The person.
    #[default]
    User,
    /// The assistant.
    Assistant,
    /// A command, with its result.
    Tool,
    /// Something of another program's, which no model is shown.
    #[serde(untagged)]
    Other(String),
}

/// One message.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    /// Who it is from.
    pub role: Role,
    /// Its text.
    pub content: String,
    /// What the assistant wants to have run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// The call that a result belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// Whether that call was passed over, as when it waits for a confirmation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_run: bool,
    /// On the first message of a turn: who has seen that turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Visibility>,
    /// The provider's own form of the message. It is only valid within its turn.
    #[serde(skip)]
    pub(crate) native: Option<Value>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// A model's call of one of its tools.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// Unique in its conversation.
    pub id: String,
    /// The tool.
    pub name: String,
    /// A JSON object, unless the model has sent something malformed.
    pub arguments: Value,
}

/// Who has seen a turn, which decides who may see it again. A turn that has none is local and private.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Visibility {
    /// The character who answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<String>,
    /// The model that answered; `None` for a plain command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Whether all of it has been to the cloud.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cloud: bool,
    /// Whether private data was withheld from it, so that a group may read it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

impl Visibility {
    /// Whether a turn with this visibility may be shown an `earlier` one.
    pub(crate) fn may_see(&self, earlier: &[Message]) -> bool {
        let earlier = earlier.first().and_then(|first| first.turn.clone()).unwrap_or_default();
        (earlier.cloud || !self.cloud)
            && (earlier.shared || !self.shared)
            && earlier.character.is_none_or(|character| Some(character) == self.character)
    }
}

impl Message {
    pub(crate) fn user(text: &str, visibility: Visibility) -> Self {
        Self { content: text.into(), turn: Some(visibility), ..Self::default() }
    }

    pub(crate) fn assistant(text: impl Into<String>, calls: Vec<Call>) -> Self {
        Self { role: Role::Assistant, content: text.into(), calls, ..Self::default() }
    }

    pub(crate) fn result(call: &Call, text: impl Into<String>) -> Self {
        Self { role: Role::Tool, content: text.into(), call: Some(call.id.clone()), ..Self::default() }
    }

    pub(crate) fn skipped(call: &Call, why: &str) -> Self {
        Self { not_run: true, ..Self::result(call, why) }
    }

    /// Whether it is the assistant's final answer in a turn.
    pub(crate) fn is_answer(&self) -> bool {
        self.role == Role::Assistant && self.calls.is_empty()
    }

    /// About how many bytes of a request it takes.
    fn size(&self) -> usize {
        self.content.len() + self.calls.iter().map(|call| call.arguments.to_string().len() + 40).sum::<usize>() + 20
    }
}

/// About how many bytes of a request some messages take.
pub(crate) fn size(messages: &[Message]) -> usize {
    messages.iter().map(Message::size).sum()
}

impl Conversation {
    /// Its turns, oldest first.
    pub fn turns(&self) -> impl DoubleEndedIterator<Item = &[Message]> {
        self.messages.chunk_by(|_, next| next.role != Role::User)
    }

    /// The latest turns that a turn with `visibility` may see and that fit into `budget` bytes, as one list.
    pub(crate) fn recent(&self, visibility: &Visibility, budget: usize) -> Vec<Message> {
        let mut left = Some(budget);
        let visible = self.turns().rev().filter(|turn| turn[0].role == Role::User && visibility.may_see(turn));
        let fits = |turn: &&[Message]| {
            left = left.and_then(|left| left.checked_sub(size(turn)));
            left.is_some()
        };
        let turns: Vec<_> = visible.take_while(fits).collect();
        turns.into_iter().rev().flat_map(well_formed).collect()
    }

    /// What the person and the assistant said, a line each.
    pub(crate) fn transcript<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<String> {
        let line = |message: &Message| {
            let speaker = match message.role {
                Role::User => "User",
                Role::Assistant if !message.content.trim().is_empty() => "Assistant",
                _ => return None,
            };
            Some(format!("{speaker}: {}", kit::text::printable(message.content.trim())))
        };
        messages.into_iter().filter_map(line).collect()
    }

    /// Brings its title and times up to date.
    pub(crate) fn touch(&mut self, now: DateTime<Utc>) {
        let now = now.trunc_subsecs(3);
        (self.created_at, self.updated_at) = (self.created_at.or(Some(now)), Some(now));
        if let (true, Some(first)) = (self.title.is_empty(), self.messages.first()) {
            self.title = kit::text::printable(first.content.trim()).chars().take(LONGEST_TITLE).collect();
        }
    }
}

/// A turn as every provider takes it: no empty message, and one result straight after each call.
fn well_formed(turn: &[Message]) -> Vec<Message> {
    let mut messages = Vec::new();
    for message in turn.iter().filter(|message| matches!(message.role, Role::User | Role::Assistant)) {
        if !message.content.trim().is_empty() || !message.calls.is_empty() {
            messages.push(Message { native: None, ..message.clone() });
        }
        for call in &message.calls {
            let result = turn.iter().find(|result| result.role == Role::Tool && result.call.as_ref() == Some(&call.id));
            messages.push(result.cloned().unwrap_or_else(|| Message::result(call, INTERRUPTED)));
        }
    }
    messages
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn texts(conversation: Value, visibility: &Visibility, budget: usize) -> Vec<String> {
        let conversation: Conversation = serde_json::from_value(conversation).unwrap();
        conversation.recent(visibility, budget).into_iter().map(|message| message.content).collect()
    }

    #[test]
    fn a_turn_sees_only_what_its_readers_have_seen() {
        let turn = |text: &str, visibility: Value| json!({"role": "user", "content": text, "turn": visibility});
        let conversation = json!({"messages": [
            {"role": "user", "content": "unmarked"},
            turn("local", json!({"character": "a"})),
            turn("cloud", json!({"character": "a", "cloud": true})),
            turn("shared", json!({"character": "a", "shared": true})),
            turn("b's", json!({"character": "b", "cloud": true, "shared": true})),
        ]});
        let seen = |cloud, shared| {
            texts(conversation.clone(), &Visibility { character: Some("a".into()), model: None, cloud, shared }, 1000)
        };
        assert_eq!(seen(false, false), ["unmarked", "local", "cloud", "shared"]);
        assert_eq!(seen(true, false), ["cloud"]);
        assert_eq!(seen(false, true), ["shared"]);
        assert_eq!(seen(true, true), [""; 0]);
    }

    #[test]
    fn whole_turns_are_sent_and_a_call_that_was_cut_off_gets_a_result() {
        let conversation = json!({"messages": [
            {"role": "user", "content": "too much".repeat(50)},
            {"role": "assistant", "content": "yes"},
            {"role": "user", "content": "go"},
            {"role": "system", "content": "a dashboard's"},
            {"role": "tool", "call": "stray", "content": "?"},
            {"role": "assistant", "calls": [{"id": "1", "name": "run", "arguments": {}}]},
        ]});
        assert_eq!(texts(conversation, &Visibility::default(), 300), ["go", "", INTERRUPTED]);
    }

    #[test]
    fn other_programs_fields_survive() {
        let file =
            json!({"id": "x", "title": "t", "messages": [{"role": "system", "content": "c", "id": 7}], "pin": 1});
        assert_eq!(json!(serde_json::from_value::<Conversation>(file.clone()).unwrap()), file);
    }
}
