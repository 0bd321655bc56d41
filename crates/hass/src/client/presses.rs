//! The buttons that people press on their phones' notifications.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use kit::Result;
use kit::secret::Secret;
use net::{Endpoint, WebSocket};
use serde_json::{Value, json};

use super::login;
use super::socket::Rejection;

/// After this long without a message, the server is asked whether it is still there.
const QUIET: Duration = Duration::from_secs(10);

/// A subscription to the presses, on a connection of its own. Only an admin can have one.
pub struct Presses {
    socket: WebSocket,
    endpoint: Endpoint,
    last_heard: Instant,
    is_pinged: bool,
}

/// One press. The rest of its event is dropped, because Android puts the phone's webhook id there.
pub struct Press {
    /// The id of the button.
    pub action: Secret,
    /// The user whose phone or token sent it.
    pub user_id: String,
}

impl Presses {
    /// Returns once the server has confirmed the subscription, so that no later press is missed.
    pub(crate) fn subscribe(endpoint: &Endpoint, token: &Secret) -> Result<Self> {
        let command = json!({"id": 1, "type": "subscribe_events", "event_type": "mobile_app_notification_action"});
        let mut socket = login::open(endpoint, token, vec![command.to_string()], endpoint.deadline())?;
        loop {
            let text = socket.receive().map_err(|error| endpoint.lost(&error))?;
            let mut message: Value = serde_json::from_str(&text).unwrap_or_default();
            if message["type"] == "auth_invalid" {
                return Err(super::refused_token(endpoint));
            }
            if let Ok(rejection) = serde_json::from_value::<Rejection>(message["error"].take()) {
                return Err(rejection.error());
            }
            if message["type"] == "result" {
                return Ok(Self { socket, endpoint: endpoint.clone(), last_heard: Instant::now(), is_pinged: false });
            }
        }
    }

    /// The next press; `None` if there is none within `time`. An error means that the connection is gone.
    pub fn next(&mut self, time: Duration) -> Result<Option<Press>> {
        self.socket.set_deadline(Instant::now() + time);
        let received = match self.socket.receive_any() {
            Err(error) if error.kind() == ErrorKind::TimedOut && self.last_heard.elapsed() < 2 * QUIET => {
                return self.ping_if_quiet().map(|()| None);
            }
            received => received.map_err(|error| self.endpoint.lost(&error))?,
        };
        (self.last_heard, self.is_pinged) = (Instant::now(), false);
        let message: Value = received.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let event = &message["event"];
        let fields = event["data"]["action"].as_str().zip(event["context"]["user_id"].as_str());
        Ok(fields.map(|(action, user_id)| Press { action: Secret::new(action), user_id: user_id.to_owned() }))
    }

    fn ping_if_quiet(&mut self) -> Result<()> {
        if self.last_heard.elapsed() < QUIET || std::mem::replace(&mut self.is_pinged, true) {
            return Ok(());
        }
        self.socket.set_deadline(self.endpoint.deadline());
        self.socket.ping().map_err(|error| self.endpoint.lost(&error))
    }
}
