//! What the bridge's requests mean.

use std::sync::Arc;

use axum::http::StatusCode;
use chrono::TimeDelta;
use kit::{Error, Kind, Result};
use modes::{Mode, Provider};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skills::hooks::HookEvent;

use crate::place::DEFAULT_AGENT;
use crate::provider::Gateway;
use crate::{
    Answer, Assistant, ConversationStore, Id, Listener, Log, MayConfirm, Medium, Place, Question, SilentListener,
    replies,
};

/// A satellite's conversation starts afresh after this much silence, because the next speaker may be someone else.
const IDLE_RESET: TimeDelta = TimeDelta::minutes(15);

pub(super) struct Routes {
    pub assistant: Arc<Assistant>,
    pub may_confirm: MayConfirm,
    pub agent: Option<String>,
    pub gateway: Option<Gateway>,
    pub log: Log,
}

type Reply = (StatusCode, Value);

#[derive(Deserialize)]
struct MessageBody {
    message: String,
    satellite_id: Option<String>,
    conversation_id: Option<String>,
}

/// A message, and where it comes from.
pub(super) struct Heard {
    pub message: String,
    pub satellite: Option<String>,
    /// The client's own name for the conversation. Without one, it is the satellite's.
    pub conversation: Option<String>,
    /// Whether the client has begun that conversation afresh.
    pub is_first: bool,
    pub language: Option<String>,
    pub medium: Medium,
}

#[derive(Deserialize)]
struct ModeBody {
    mode: Option<Mode>,
    cloud_provider: Option<Provider>,
}

impl Routes {
    /// A turn in which anything has run is a success, so that no client sends it again.
    pub fn message(&self, body: &[u8]) -> Reply {
        let mut answer = self.answer(body).unwrap_or_else(Answer::from);
        // Models write Markdown even when they are told that their answer will be spoken.
        if answer.model.is_some() {
            answer.text = language::markdown::spoken(&answer.text);
        }
        answer.notes.iter().for_each(|note| (self.log)(note));
        let mut reply = json!({"response": answer.in_full(), "model": answer.model});
        if answer.question.is_some() {
            reply["needs_confirmation"] = true.into();
        }
        let Some(error) = &answer.failure else { return (StatusCode::OK, reply) };
        (reply["error"], reply["hint"]) = (error.message.as_str().into(), error.hint.as_deref().into());
        let is_an_answer = matches!(error.kind, Kind::NeedsConfirmation | Kind::Unconfirmed)
            || !answer.commands.is_empty()
            || answer.model.is_none() && matches!(error.kind, Kind::Blocked | Kind::NotFound);
        if !is_an_answer && error.kind != Kind::Usage {
            (self.log)(&error.message);
        }
        (if is_an_answer { StatusCode::OK } else { status(error, answer.conversation.is_empty()) }, reply)
    }

    fn answer(&self, body: &[u8]) -> Result<Answer> {
        let MessageBody { message, satellite_id, conversation_id } = read(body)?;
        let satellite = satellite_id.map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty());
        let conversation = conversation_id.filter(|id| !id.is_empty());
        let heard = Heard { message, satellite, conversation, is_first: false, language: None, medium: Medium::Voice };
        self.hear(&heard, &mut SilentListener)
    }

    pub fn hear(&self, heard: &Heard, listener: &mut dyn Listener) -> Result<Answer> {
        let Heard { message, conversation: named, .. } = heard;
        let (satellite, language) = (heard.satellite.clone(), heard.language.clone());
        let conversation = match named {
            Some(name) => Id::of("client", name),
            None => Id::of("bridge", satellite.as_deref().unwrap_or_default()),
        };
        let conversation =
            conversation.map_err(|_| Kind::Usage.error("satellite_id or conversation_id is too long"))?;
        let (may_confirm, agent) = (self.may_confirm, self.agent.clone());
        let place = Place { satellite, language, may_confirm, agent, ..Place::new(conversation, heard.medium) };
        let assistant = &self.assistant;
        match (assistant.open_question(&place), replies::yes_or_no(message, place.language.as_deref())) {
            (Some(token), Some(is_yes)) => return assistant.decide(&place, &token, is_yes, listener),
            (Some(token), None) if replies::is_nearly_yes(message) && assistant.awaits_reply(&place) => {
                let question = Some(Question { token, text: "Is that a yes, or a no?".into() });
                return Ok(Answer { question, ..Answer::saying(&place, "") });
            }
            _ => {}
        }
        let last = ConversationStore::new(&assistant.env).read(&place.conversation)?.and_then(|known| known.updated_at);
        if last.is_some_and(|last| heard.is_first || named.is_none() && assistant.env.now() - last > IDLE_RESET) {
            assistant.restart_conversation(&place, HookEvent::Reset)?.notes.iter().for_each(|note| (self.log)(note));
        }
        assistant.hear_through(self.gateway.as_ref(), &place, message, listener)
    }

    pub fn mode(&self, _: &[u8]) -> Reply {
        reply(self.mode_ctl(&["status"]))
    }

    pub fn set_mode(&self, body: &[u8]) -> Reply {
        let change = |ModeBody { mode, cloud_provider }| {
            // Going private comes first, so that nothing can stand in its way.
            let mut state = None;
            if let Value::String(mode) = json!(mode) {
                state = Some(self.mode_ctl(&[&mode])?);
            }
            if let Value::String(provider) = json!(cloud_provider) {
                state = Some(self.mode_ctl(&["set-provider", &provider])?);
            }
            state.ok_or_else(|| Kind::Usage.error("send `mode`, `cloud_provider` or both"))
        };
        reply(read(body).and_then(change))
    }

    fn mode_ctl(&self, words: &[&str]) -> Result<Value> {
        let env = self
            .assistant
            .env
            .for_caller(self.assistant.env.caller().or_agent(self.agent.as_deref().unwrap_or(DEFAULT_AGENT)));
        let ran = self.assistant.run(&env, &[&["mode-ctl", "--json"], words].concat());
        let mut state = ran.error.map_or(Ok(ran.value), Err)?;
        state["cloud_provider"] = state["provider"].clone();
        Ok(state)
    }
}

pub(super) fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|error| Kind::Usage.error(format!("the body is not the JSON expected: {error}")))
}

fn reply(outcome: Result<Value>) -> Reply {
    let failed = |error: Error| (status(&error, true), json!({"error": error.message, "hint": error.hint}));
    outcome.map_or_else(failed, |value| (StatusCode::OK, value))
}

/// Once a turn has begun, a failure is not the client's fault.
fn status(error: &Error, is_before_turn: bool) -> StatusCode {
    match error.kind {
        Kind::Usage if is_before_turn => StatusCode::BAD_REQUEST,
        Kind::Blocked if is_before_turn => StatusCode::FORBIDDEN,
        _ if is_before_turn => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_GATEWAY,
    }
}
