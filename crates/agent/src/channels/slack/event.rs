//! Which of Slack's payloads are meant for the assistant.

use serde_json::Value;

use super::markup::{self, COLOUR, NO, YES};

/// Something that a person has done.
#[derive(Debug, PartialEq)]
pub(super) struct Event {
    /// The same for every delivery of it.
    pub key: String,
    pub user: String,
    pub channel: String,
    /// The thread to answer in; `None` for the main line of a direct conversation.
    pub thread: Option<String>,
    pub is_direct: bool,
    pub action: Action,
}

#[derive(Debug, PartialEq)]
pub(super) enum Action {
    Said(String),
    /// A button under the question that is the message `ts`.
    Decided {
        token: String,
        is_yes: bool,
        ts: String,
        question: String,
    },
    Chose {
        lights: String,
        colour: String,
    },
}

/// `me` is the bot's member id.
pub(super) fn read(payload: &Value, me: &str) -> Option<Event> {
    if payload["type"] == "block_actions" { action(payload) } else { message(&payload["event"], me) }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

fn message(event: &Value, me: &str) -> Option<Event> {
    let (user, channel, ts) = (text(&event["user"])?, text(&event["channel"])?, text(&event["ts"])?);
    let is_direct = event["channel_type"] == "im" || channel.starts_with('D');
    let is_for_us = event["type"] == "app_mention" || event["type"] == "message" && is_direct;
    let is_new = !event["text"].as_str()?.is_empty()
        && event["subtype"].as_str().is_none_or(|kind| ["thread_broadcast", "file_share"].contains(&kind));
    let said = markup::typed(event["text"].as_str()?, me);
    (is_for_us && is_new && event["bot_id"].is_null() && user != me).then(|| Event {
        key: format!("{channel} {ts}"),
        thread: text(&event["thread_ts"]).or((!is_direct).then_some(ts)),
        action: Action::Said(if said.is_empty() { "Hello".into() } else { said }),
        user,
        channel,
        is_direct,
    })
}

fn action(payload: &Value) -> Option<Event> {
    let (action, message, channel) = (&payload["actions"][0], &payload["message"], text(&payload["channel"]["id"])?);
    let ts = text(&message["ts"])?;
    let chosen = match action["action_id"].as_str()? {
        COLOUR => {
            Action::Chose { lights: text(&action["block_id"])?, colour: text(&action["selected_option"]["value"])? }
        }
        id @ (YES | NO) => Action::Decided {
            token: text(&action["value"])?,
            is_yes: id == YES,
            ts: ts.clone(),
            question: text(&message["text"]).unwrap_or_default(),
        },
        _ => return None,
    };
    Some(Event {
        key: format!("{channel} {ts} {}", action["action_ts"].as_str().or(payload["trigger_id"].as_str())?),
        user: text(&payload["user"]["id"])?,
        thread: text(&message["thread_ts"]),
        is_direct: channel.starts_with('D'),
        channel,
        action: chosen,
    })
}
