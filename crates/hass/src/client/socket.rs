//! The WebSocket API: log in, number the commands, and tell the frames apart.

use std::io::ErrorKind;
use std::time::Instant;

use kit::secret::Secret;
use kit::{Error, Kind, Result};
use net::{Endpoint, WebSocket};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Event, Query, login};
use crate::guard::Permitted;

/// A connection, which is opened when the first answer is needed. The token leaves with the first commands.
pub(crate) struct Socket {
    connection: Option<WebSocket>,
    /// The commands that wait for the connection. They only read.
    queued: Vec<String>,
    endpoint: Endpoint,
    token: Secret,
    deadline: Instant,
    last_id: u64,
}

/// A message from the server, with the id of the command that it belongs to.
pub(crate) enum Frame {
    Answer(u64, Result<Box<RawValue>, Rejection>),
    Event(u64, Event),
}

/// The server's no to one command.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Rejection {
    pub code: String,
    #[serde(default)]
    pub message: String,
}

impl Rejection {
    /// The error to end a command with.
    pub fn error(&self) -> Error {
        // An integration that lacks a feature may raise an error without a word in it.
        let unsaid = "it gave no reason; the device may lack the feature, and the server's log may say more";
        let reason = Some(self.message.trim()).filter(|message| !message.is_empty()).unwrap_or(unsaid);
        let error = |kind: Kind| kind.error(format!("Home Assistant refused: {reason}"));
        match self.code.as_str() {
            "invalid_format" => error(Kind::Usage),
            "not_found" => error(Kind::NotFound),
            "unknown_command" => error(Kind::Failed).hint("this Home Assistant may be too old; update it"),
            _ if self.code == "unauthorized" || self.message == "Unauthorized" => Kind::Failed
                .error("Home Assistant refused: this needs the token of an admin")
                .hint("use a token made by a user who is an administrator"),
            _ => error(Kind::Failed),
        }
    }
}

/// Any message from the server.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    id: u64,
    success: Option<bool>,
    result: Option<Box<RawValue>>,
    event: Option<Event>,
    error: Option<Rejection>,
}

impl Socket {
    pub fn new(endpoint: &Endpoint, token: &Secret) -> Self {
        let (deadline, endpoint, token) = (endpoint.deadline(), endpoint.clone(), token.clone());
        Self { connection: None, queued: Vec::new(), endpoint, token, deadline, last_id: 0 }
    }

    /// Opens the connection, unless it is open.
    pub fn connect(&mut self) -> Result<&mut WebSocket> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => login::open(&self.endpoint, &self.token, std::mem::take(&mut self.queued), self.deadline)?,
        };
        Ok(self.connection.insert(connection))
    }

    /// Queues a command that reads, and returns its id.
    pub fn ask(&mut self, query: &Query) -> Result<u64> {
        self.queue(query.json())
    }

    /// Queues a call that the guard has permitted, and returns its id.
    pub fn send(&mut self, call: Permitted<'_>) -> Result<u64> {
        self.connect()?;
        self.queue(&call.command().to_string())
    }

    fn queue(&mut self, object: &str) -> Result<u64> {
        self.last_id += 1;
        let numbered = format!("{{\"id\":{},{}", self.last_id, object.trim_start_matches('{'));
        match &mut self.connection {
            Some(connection) => connection.queue(numbered).map_err(|error| self.endpoint.lost(&error))?,
            None => self.queued.push(numbered),
        }
        Ok(self.last_id)
    }

    /// Sends what is queued.
    pub fn flush(&mut self) -> Result<()> {
        self.connect()?.flush().map_err(|error| self.endpoint.lost(&error))
    }

    /// Sets when the waits that follow have to end.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.deadline = deadline;
        self.connection.iter_mut().for_each(|connection| connection.set_deadline(deadline));
    }

    /// Sends what is queued and waits for a frame; `None` once the deadline has passed.
    pub fn next(&mut self) -> Result<Option<Frame>> {
        loop {
            let text = match self.connect()?.receive() {
                Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(None),
                received => received.map_err(|error| self.endpoint.lost(&error))?,
            };
            let frame: Envelope = serde_json::from_str(&text).map_err(|error| self.invalid_json(&error))?;
            if let Some(event) = frame.event {
                return Ok(Some(Frame::Event(frame.id, event)));
            }
            return match (frame.kind.as_str(), frame.success, frame.error) {
                ("auth_invalid", ..) => Err(super::refused_token(&self.endpoint)),
                ("result", Some(true), _) | ("pong", ..) => {
                    Ok(Some(Frame::Answer(frame.id, Ok(frame.result.unwrap_or_default()))))
                }
                ("result", _, Some(rejection)) => Ok(Some(Frame::Answer(frame.id, Err(rejection)))),
                ("result", ..) => {
                    Err(super::not_home_assistant(&self.endpoint, "a result is neither success nor error"))
                }
                ("", ..) => Err(super::not_home_assistant(&self.endpoint, "a message has no type")),
                _ => continue,
            };
        }
    }

    /// The error for a server that has stopped answering.
    pub fn timeout_error(&self) -> Error {
        self.endpoint.lost(&ErrorKind::TimedOut.into())
    }

    /// The error for a message that cannot be understood.
    pub fn invalid_json(&self, error: &serde_json::Error) -> Error {
        super::not_home_assistant(
            &self.endpoint,
            format_args!("its JSON cannot be read ({:?} error)", error.classify()),
        )
    }
}
