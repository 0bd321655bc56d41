//! Opening the WebSocket and logging in, together with the first commands.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use kit::secret::Secret;
use kit::{Error, Result};
use net::{Endpoint, UpgradeError, WebSocket};
use serde_json::{Value, json};

const PATH: &str = "/api/websocket";
/// The port that Home Assistant itself listens on, and a proxy seldom does.
const OWN_PORT: u16 = 8123;
/// How long the server gets to answer an early login, before that is taken for lost on the way.
const GRACE: Duration = Duration::from_secs(1);

/// A connection on which the token and then `reads` are sent or queued. They may be sent twice, so none may write.
///
/// Home Assistant takes messages right behind the request for the WebSocket, which saves a round trip. Some proxies
/// drop or refuse them, so that is tried only where none is likely, and the usual way follows if it fails.
pub(super) fn open(endpoint: &Endpoint, token: &Secret, reads: Vec<String>, deadline: Instant) -> Result<WebSocket> {
    let login = json!({"type": "auth", "access_token": token.expose()}).to_string();
    let messages: Vec<_> = [login].into_iter().chain(reads).collect();
    if (endpoint.url.port() == OWN_PORT || endpoint.url.is_loopback())
        && let Some(wire) = with_early_login(endpoint, &messages, deadline)?
    {
        return Ok(wire);
    }
    let mut wire = WebSocket::open(endpoint, PATH, deadline).map_err(|refusal| explain(endpoint, refusal))?;
    messages.into_iter().try_for_each(|message| wire.queue(message)).map_err(|error| endpoint.lost(&error))?;
    Ok(wire)
}

/// `None` if the messages have not come through.
fn with_early_login(endpoint: &Endpoint, messages: &[String], deadline: Instant) -> Result<Option<WebSocket>> {
    let mut wire = match WebSocket::upgrade(endpoint.connect(deadline)?, endpoint, PATH, messages) {
        Ok(wire) => wire,
        Err(UpgradeError::Status(400, _) | UpgradeError::OldHttp(_) | UpgradeError::Error(_))
            if Instant::now() < deadline =>
        {
            return Ok(None);
        }
        Err(refusal) => return Err(explain(endpoint, refusal)),
    };
    wire.set_deadline(deadline.min(Instant::now() + GRACE));
    while let Ok(text) = wire.receive() {
        match serde_json::from_str::<Value>(&text).unwrap_or_default()["type"].as_str() {
            Some("auth_required") => {}
            Some("auth_invalid") => return Err(super::refused_token(endpoint)),
            Some("auth_ok") => {
                wire.set_deadline(deadline);
                return Ok(Some(wire));
            }
            _ => break,
        }
    }
    if Instant::now() < deadline { Ok(None) } else { Err(endpoint.lost(&ErrorKind::TimedOut.into())) }
}

fn explain(endpoint: &Endpoint, refusal: UpgradeError) -> Error {
    match refusal {
        UpgradeError::Status(400 | 426, _) => endpoint
            .unreachable("it refuses a WebSocket")
            .hint("if a reverse proxy stands in front of it, turn on its WebSocket support"),
        UpgradeError::Status(status, location) => super::bad_status(endpoint, status, location.as_deref()),
        UpgradeError::OldHttp(_) => super::not_home_assistant(endpoint, "it is a plain web server"),
        UpgradeError::Error(error) => error,
    }
}
