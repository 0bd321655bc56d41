//! Asking through the actionable notifications of Home Assistant's Companion app.

use hass::House;
use kit::Result;
use kit::secret::Secret;
use serde_json::{Value, json};

use super::message::Message;
use super::request::{Request, State};

/// Sends a request to one phone. `secrets` are those of the message's buttons.
pub(super) fn send(
    house: &mut House,
    phone: &str,
    request: &Request,
    message: &Message,
    secrets: &[Secret],
) -> Result<()> {
    let button = |((title, answer), secret): (&(&str, State), &Secret)| json!({"action": secret.expose(), "title": title, "authenticationRequired": *answer == State::Approved});
    let actions: Vec<_> = message.buttons.iter().zip(secrets).map(button).collect();
    let lifetime = (request.expires - request.created).num_seconds().max(1);
    // Android delivers at once only with this `ttl` and `priority`, and hides the notification after `timeout`.
    let data = json!({"tag": tag(request), "ttl": 0, "priority": "high", "timeout": lifetime, "actions": actions});
    deliver(house, phone, &json!({"title": message.title, "message": message.text, "data": data}))
}

/// Takes a request off a phone, if its app is awake enough.
pub(super) fn withdraw(house: &mut House, phone: &str, request: &Request) -> Result<()> {
    deliver(house, phone, &json!({"message": "clear_notification", "data": {"tag": tag(request)}}))
}

fn deliver(house: &mut House, phone: &str, notification: &Value) -> Result<()> {
    house.send_to_phone(phone, &notification.as_object().cloned().unwrap_or_default())
}

fn tag(request: &Request) -> String {
    format!("homeai-{}", request.id)
}
