//! One connection to VTube Studio, with one request under way at a time.

use std::time::Instant;

use kit::secret::Secret;
use kit::{Error, Kind, Result};
use net::{Endpoint, UpgradeError, WebSocket};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::settings::ADDRESS;
use crate::reply;

pub(super) const SWITCH_ON: &str = "start VTube Studio, and switch on \"Allow Plugin API access\" in its settings";
pub(super) const AUTH_HINT: &str = "run `vtube-ctl auth`, then click Allow in VTube Studio";
pub(super) const MODEL_HINT: &str = "load a model in VTube Studio";

pub(super) struct VtubeSocket {
    socket: WebSocket,
    pub endpoint: Endpoint,
    /// To be kept out of errors.
    pub token: Option<Secret>,
    sent: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    #[serde(default, rename = "requestID")]
    request_id: String,
    message_type: String,
    #[serde(default)]
    data: Value,
}

impl VtubeSocket {
    pub fn open(endpoint: Endpoint) -> Result<Self> {
        let socket = WebSocket::open(&endpoint, "/", endpoint.deadline()).map_err(|refusal| match refusal {
            UpgradeError::Status(status, _) => reply::wrong_service(&endpoint, format_args!("HTTP {status}")),
            UpgradeError::Error(error) if error.is(kit::Cause::NoAnswer) => {
                error.hint(format!("{SWITCH_ON}; if it is at another address, {}", ADDRESS.hint()))
            }
            UpgradeError::OldHttp(error) | UpgradeError::Error(error) => error,
        })?;
        Ok(Self { socket, endpoint, token: None, sent: 0 })
    }

    /// Sends `{name}Request`, which changes nothing.
    pub fn ask<T: DeserializeOwned>(&mut self, name: &str, data: Value) -> Result<T> {
        self.ask_until(name, data, self.endpoint.deadline())
    }

    pub fn ask_until<T: DeserializeOwned>(&mut self, name: &str, data: Value, deadline: Instant) -> Result<T> {
        let reply = self.exchange(name, data, deadline)?;
        T::deserialize(self.accepted(reply)?).map_err(|_| self.wrong_service())
    }

    /// Sends a request that changes something, once.
    pub fn order(&mut self, name: &str, data: Value) -> Result<()> {
        let reply = self.exchange(name, data, self.endpoint.deadline()).map_err(reply::as_unconfirmed)?;
        self.accepted(reply).map(drop)
    }

    fn exchange(&mut self, name: &str, data: Value, deadline: Instant) -> Result<Reply> {
        self.sent += 1;
        let id = format!("homeai-{}", self.sent);
        let request = json!({
            "apiName": "VTubeStudioPublicAPI",
            "apiVersion": "1.0",
            "requestID": id,
            "messageType": format!("{name}Request"),
            "data": data,
        });
        self.socket.set_deadline(deadline);
        self.socket.queue(request.to_string()).map_err(|error| self.endpoint.lost(&error))?;
        loop {
            let text = self.socket.receive().map_err(|error| self.endpoint.lost(&error))?;
            let reply: Reply = serde_json::from_str(&text).map_err(|_| self.wrong_service())?;
            if reply.request_id == id {
                let is_answer = reply.message_type == "APIError" || reply.message_type == format!("{name}Response");
                return if is_answer { Ok(reply) } else { Err(self.wrong_service()) };
            }
        }
    }

    fn accepted(&self, Reply { message_type, data, .. }: Reply) -> Result<Value> {
        if message_type != "APIError" {
            return Ok(data);
        }
        let message = reply::without_secrets(data["message"].as_str().unwrap_or_default(), &self.token);
        Err(refusal(data["errorID"].as_i64().unwrap_or(-1), &reply::shortened(&message)))
    }

    fn wrong_service(&self) -> Error {
        reply::wrong_service(&self.endpoint, "its reply is not the JSON expected")
    }
}

/// The ids are those of `ErrorID.cs` in VTube Studio's repository.
fn refusal(id: i64, message: &str) -> Error {
    let (kind, hint) = match id {
        1 => (Kind::Unreachable, Some(SWITCH_ON)),
        8 | 50 | 100 => (Kind::Unreachable, Some(AUTH_HINT)),
        51 => (Kind::Failed, Some("answer the question that is open in VTube Studio, then run this again")),
        200 | 203 => (Kind::Failed, Some("it was not triggered; try again in a few seconds")),
        204 => (Kind::Failed, Some("in VTube Studio, choose the file of that hotkey again")),
        205 => (Kind::Failed, Some("close the settings windows that are open in VTube Studio")),
        201 | 652 => (Kind::Failed, Some(MODEL_HINT)),
        202 | 453 | 651 => (Kind::NotFound, None),
        454 => (Kind::Failed, Some("stop the plugin that holds it, or use --add")),
        _ => (Kind::Failed, None),
    };
    Error { hint: hint.map(str::to_owned), ..kind.error(format!("VTube Studio answered error {id}: {message}")) }
}
