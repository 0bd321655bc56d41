//! The WebSocket API: log in, number the commands, and tell the frames apart.

use std::io::ErrorKind;
use std::time::Instant;

use kit::net::{Endpoint, Refusal, WebSocket};
use kit::secret::Secret;
use kit::{Error, Kind, Result};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Query, StateEvent};
use crate::guard::Permitted;

/// An open connection. The token leaves with the first commands, so logging in costs no round trip.
pub(crate) struct Socket {
    wire: WebSocket,
    endpoint: Endpoint,
    last_id: u64,
}

/// A message from the server, with the id of the command that it belongs to.
pub(crate) enum Frame {
    Answer(u64, Result<Box<RawValue>, Rejection>),
    Event(u64, StateEvent),
}

/// The server's no to one command.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Rejection {
    pub code: String,
    pub message: String,
}

impl Rejection {
    /// The error to end a command with.
    pub fn error(&self) -> Error {
        let error = |kind: Kind| kind.error(format!("Home Assistant refused: {}", self.message));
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

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    id: u64,
    success: Option<bool>,
    result: Option<Box<RawValue>>,
    event: Option<StateEvent>,
    error: Option<Rejection>,
}

impl Socket {
    pub fn open(endpoint: &Endpoint, token: &Secret, deadline: Instant) -> Result<Self> {
        let mut wire = WebSocket::open(endpoint, "/api/websocket", deadline).map_err(|refusal| match refusal {
            Refusal::Status(400 | 426, _) => endpoint
                .unreachable("it refuses a WebSocket")
                .hint("if a reverse proxy stands in front of it, turn on its WebSocket support"),
            Refusal::Status(status, location) => super::bad_status(endpoint, status, location.as_deref()),
            // The handshake gives up on HTTP/1.0 before it looks at the status.
            Refusal::Error(error) if error.message.contains("HTTP version must be") => {
                super::stranger(endpoint, "it is a plain web server")
            }
            Refusal::Error(error) => error,
        })?;
        let login = json!({"type": "auth", "access_token": token.expose()});
        wire.queue(login.to_string()).map_err(|error| endpoint.lost(&error))?;
        Ok(Self { wire, endpoint: endpoint.clone(), last_id: 0 })
    }

    /// Queues a command that reads, and returns its id.
    pub fn ask(&mut self, query: &Query) -> Result<u64> {
        self.queue(query.json())
    }

    /// Queues a call that the guard has permitted, and returns its id.
    pub fn send(&mut self, call: Permitted<'_>) -> Result<u64> {
        self.queue(&call.command().to_string())
    }

    fn queue(&mut self, object: &str) -> Result<u64> {
        self.last_id += 1;
        let numbered = format!("{{\"id\":{},{}", self.last_id, object.trim_start_matches('{'));
        self.wire.queue(numbered).map_err(|error| self.endpoint.lost(&error))?;
        Ok(self.last_id)
    }

    /// Sends what is queued.
    pub fn flush(&mut self) -> Result<()> {
        self.wire.flush().map_err(|error| self.endpoint.lost(&error))
    }

    /// Sets when the waits that follow have to end.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.wire.set_deadline(deadline);
    }

    /// Sends what is queued and waits for a frame; `None` once the deadline has passed.
    pub fn next(&mut self) -> Result<Option<Frame>> {
        loop {
            let text = match self.wire.receive() {
                Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(None),
                received => received.map_err(|error| self.endpoint.lost(&error))?,
            };
            let frame: Envelope = serde_json::from_str(&text).map_err(|error| self.garbled(&error))?;
            if let Some(event) = frame.event {
                return Ok(Some(Frame::Event(frame.id, event)));
            }
            return match (frame.kind.as_str(), frame.success, frame.error) {
                ("auth_invalid", ..) => Err(super::refused_token(&self.endpoint)),
                ("result", Some(true), _) | ("pong", ..) => {
                    Ok(Some(Frame::Answer(frame.id, Ok(frame.result.unwrap_or_default()))))
                }
                ("result", _, Some(rejection)) => Ok(Some(Frame::Answer(frame.id, Err(rejection)))),
                ("result", ..) => Err(super::stranger(&self.endpoint, "a result is neither success nor error")),
                _ => continue,
            };
        }
    }

    /// The error for a message that cannot be understood.
    pub fn garbled(&self, error: &serde_json::Error) -> Error {
        super::stranger(&self.endpoint, format_args!("its JSON cannot be read ({:?} error)", error.classify()))
    }
}
