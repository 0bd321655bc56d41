//! The OpenAI-style routes, through which Home Assistant's Assist and chat front ends reach the assistant.
//!
//! The assistant keeps its own conversations, so only a request's last message is new to it. It never answers with a tool
//! call: Home Assistant would run that past the guard.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use kit::{Kind, Result};
use language::vocabulary::replies::{self, Replies};
use serde::Deserialize;
use serde_json::{Value, json};

use super::routes::{Heard, Routes};
use crate::{Answer, Listener, Medium};

/// The one model that the bridge offers.
pub const MODEL: &str = "homeai";

/// The prompt for Home Assistant's agent. It has no other way to say which device was spoken to.
pub const ASSIST_PROMPT: &str = "homeai_device={{ llm_context.device_id }} homeai_language={{ llm_context.language }}";

/// A request that allows fewer tokens than this only tests the connection, as Home Assistant's set-up does.
const FEWEST_TOKENS: u64 = 8;

#[derive(Deserialize)]
pub(super) struct ChatRequest {
    messages: Vec<ChatMessage>,
    stream: Option<bool>,
    user: Option<String>,
    #[serde(alias = "max_completion_tokens")]
    max_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct ChatMessage {
    role: String,
    #[serde(default)]
    content: Value,
}

impl ChatMessage {
    /// Its text, which is a string or a list of parts.
    fn text(&self) -> String {
        match &self.content {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
            content => content.as_str().unwrap_or_default().to_owned(),
        }
    }
}

impl ChatRequest {
    pub fn read(body: &[u8]) -> Result<Self> {
        let request: Self = super::routes::read(body)?;
        match request.messages.last() {
            Some(last) if last.role == "user" && !last.text().trim().is_empty() => Ok(request),
            _ => Err(Kind::Usage.error("the last of `messages` must be a user's text")),
        }
    }

    pub fn wants_stream(&self) -> bool {
        self.stream == Some(true)
    }

    fn heard(&self) -> Heard {
        let texts = |role: &'static str| self.messages.iter().filter(move |it| it.role == role).map(ChatMessage::text);
        let (prompt, said) = (texts("system").collect::<Vec<_>>().join(" "), texts("user").collect::<Vec<_>>());
        let field = |name: &str| prompt.split_whitespace().find_map(|word| word.strip_prefix(name));
        // A template writes `None` for a value that is missing, and `*` is any language.
        let given = |name: &str| field(name).filter(|value| !["", "None", "*"].contains(value)).map(str::to_owned);
        let is_spoken = field("homeai_device=").is_some() || prompt.contains("Home Assistant");
        let satellite = given("homeai_device=");
        // A front end sends no id, but every request of a chat starts with the same message.
        let chat = BuildHasherDefault::<DefaultHasher>::default().hash_one((&self.user, said.first()));
        Heard {
            message: said.last().cloned().unwrap_or_default(),
            conversation: satellite.is_none().then(|| format!("{chat:016x}")),
            is_first: satellite.is_none() && said.len() == 1,
            satellite,
            language: given("homeai_language="),
            medium: if is_spoken { Medium::Voice } else { Medium::Text },
        }
    }
}

pub(super) fn models() -> Value {
    json!({"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}]})
}

/// An error in the form that OpenAI's clients show.
pub(super) fn error(message: &str) -> Value {
    json!({"error": {"message": message, "type": "invalid_request_error"}})
}

/// The parts of one reply, which share its id.
pub(super) struct Completion {
    id: String,
    created: i64,
}

impl Completion {
    pub fn new(routes: &Routes) -> Self {
        let now = routes.assistant.env.now();
        Self { id: format!("chatcmpl-{:x}", now.timestamp_micros()), created: now.timestamp() }
    }

    fn envelope(&self, object: &str, choice: Value) -> Value {
        json!({"id": self.id, "object": object, "created": self.created, "model": MODEL, "choices": [choice]})
    }

    pub fn whole(&self, text: &str) -> Value {
        let message = json!({"role": "assistant", "content": text});
        self.envelope("chat.completion", json!({"index": 0, "message": message, "finish_reason": "stop"}))
    }

    /// One server-sent event.
    pub fn event(&self, delta: Value, finish_reason: Option<&str>) -> String {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        format!("data: {}\n\n", self.envelope("chat.completion.chunk", choice))
    }
}

/// Passes a model's words on as they come. `send` returns whether the client is still there.
struct Forwarder<'a> {
    send: Option<&'a dyn Fn(&str) -> bool>,
    has_sent: bool,
    is_gone: bool,
}

impl Listener for Forwarder<'_> {
    fn text(&mut self, piece: &str) -> bool {
        let Some(send) = self.send else { return false };
        (self.has_sent, self.is_gone) = (true, !send(piece));
        true
    }

    fn command(&mut self, _line: &str) {
        if self.has_sent {
            self.text("\n\n");
            self.has_sent = false;
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        self.is_gone
    }
}

impl Routes {
    /// Takes a turn, and returns what is left to say. A failure is a reply too, as clients send a failed request again.
    pub(super) fn chat(&self, request: &ChatRequest, send: Option<&dyn Fn(&str) -> bool>) -> String {
        if request.max_tokens.is_some_and(|most| most < FEWEST_TOKENS) {
            return "OK".into();
        }
        let heard = request.heard();
        let is_spoken = heard.medium == Medium::Voice;
        // Speech waits for the whole answer, since Markdown cannot be taken out of a piece.
        let mut listener = Forwarder { send: send.filter(|_| !is_spoken), has_sent: false, is_gone: false };
        let mut answer = self.hear(&heard, &mut listener).unwrap_or_else(Answer::from);
        answer.notes.iter().for_each(|note| (self.log)(note));
        if let Some(error) = answer.failure.as_ref().filter(|error| error.kind == Kind::Unreachable) {
            (self.log)(&error.message);
        }
        if is_spoken {
            return spoken(answer, &heard);
        }
        if answer.is_shown && listener.has_sent {
            answer.text.clear();
        }
        let rest = answer.in_full();
        if listener.has_sent && !rest.is_empty() { format!("\n\n{rest}") } else { rest }
    }
}

/// An answer as plain speech, in the speaker's language.
fn spoken(mut answer: Answer, heard: &Heard) -> String {
    let language = heard.language.as_deref().unwrap_or_default();
    let (replies, is_english) = (Replies::of(language), replies::is_english(language));
    if answer.model.is_some() {
        answer.text = language::markdown::spoken(&answer.text);
    }
    // Many homes have no model, so it is more use to hear what was wrong with the sentence.
    let is_unanswered = answer.commands.is_empty() && answer.text.is_empty();
    let refusal = answer.not_understood.as_ref().filter(|_| is_unanswered);
    let failure = answer.failure.as_ref().map(|error| match (error.kind, refusal) {
        (Kind::NeedsConfirmation | Kind::Blocked, _) if !is_english => format!("{}.", replies.not_allowed),
        (Kind::NeedsConfirmation | Kind::Blocked, _) | (_, None) if is_english => {
            format!("{}: {}.", replies.failed, aloud(&error.message))
        }
        (_, Some(refusal)) if is_english => format!("Sorry, {}.", aloud(&refusal.message)),
        (_, Some(refusal)) if refusal.kind == Kind::NotFound => format!("{}.", refusal.message),
        _ => format!("{}.", replies.failed),
    });
    let question = answer.question.map(|question| match answer.model {
        // With no model in between, a yes covers just what the sentence says.
        None if !is_english => format!("{}. {}", heard.message.trim_end_matches(['.', '!', '?']), replies.confirm),
        _ => question.text,
    });
    let parts = [answer.text].into_iter().chain(failure).chain(question);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A message without quotes, and with its entity ids as words.
fn aloud(message: &str) -> String {
    let word = |word: &str| match word.split_once('.') {
        Some((domain, name)) if domain.len() > 2 && name.starts_with(|c: char| c.is_ascii_lowercase()) => {
            name.replace('_', " ")
        }
        _ => word.to_owned(),
    };
    message.replace(['"', '`'], "").split(' ').map(word).collect::<Vec<_>>().join(" ")
}
