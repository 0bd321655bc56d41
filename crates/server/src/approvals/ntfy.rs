//! Asking through an ntfy topic. A button posts its secret to a second topic, so the daemon opens no port.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use command::approval::ApprovalSettings;
use kit::secret::Secret;
use kit::{Cause, Kind, Result};
use net::{Client, Endpoint, Method, Url};
use serde_json::{Value, json};

use super::message::Message;
use super::request::Request;

/// The name of the route.
pub(super) const ROUTE: &str = "ntfy";
/// The server sends a sign of life every 45 s.
const LONGEST_SILENCE: Duration = Duration::from_secs(100);

#[derive(Clone)]
pub(super) struct Ntfy {
    server: Url,
    topic: String,
    token: Option<Secret>,
    button_token: Option<Secret>,
}

impl Ntfy {
    /// The topic that the settings name, if they name one.
    pub fn load(settings: &ApprovalSettings) -> Result<Option<Self>> {
        let Some((server, topic)) = settings.ntfy_topic()? else { return Ok(None) };
        Ok(Some(Self {
            server,
            topic,
            token: settings.ntfy_token.clone(),
            button_token: settings.ntfy_button_token.clone(),
        }))
    }

    /// Publishes a request. `secrets` are those of the message's buttons.
    pub fn send(&self, request: &Request, message: &Message, secrets: &[Secret]) -> Result<()> {
        let mut headers = json!({});
        if let Some(token) = &self.button_token {
            headers["Authorization"] = format!("Bearer {}", token.expose()).into();
        }
        let url = format!("{}/{}-answers", self.server, self.topic);
        let button = |((label, _), secret): (&(&str, _), &Secret)| json!({"action": "http", "label": label, "url": url, "headers": headers, "body": secret.expose(), "clear": true});
        let actions: Vec<_> = message.buttons.iter().zip(secrets).map(button).collect();
        let body = json!({
            "topic": self.topic, "sequence_id": request.id, "priority": 5,
            "title": message.title, "message": message.text, "actions": actions,
        });
        check(self.client()?.send(Method::POST, "/", &body)?.status, "write to the topic")
    }

    /// Takes a request off the phones.
    pub fn withdraw(&self, request: &Request) -> Result<()> {
        let path = format!("/{}/{}/clear", self.topic, request.id);
        check(self.client()?.send_bare(Method::PUT, &path)?.status, "write to the topic")
    }

    /// The answers since `request` was made, as they come. A sign of life is `None`. It ends with the connection.
    pub fn answers(&self, request: &Request) -> Result<impl Iterator<Item = Option<Secret>> + use<>> {
        // The server's clock may be behind ours.
        let path = format!("/{}-answers/json?since={}", self.topic, request.created.timestamp() - 60);
        let (head, body) = self.client()?.follow(Method::GET, &path, None, LONGEST_SILENCE)?;
        check(head.status, "read the answers")?;
        let answer = |line: String| Some(Secret::new(serde_json::from_str::<Value>(&line).ok()?["message"].as_str()?));
        Ok(BufReader::new(body).lines().map_while(std::io::Result::ok).map(answer))
    }

    fn client(&self) -> Result<Client> {
        let client = Client::new(Endpoint::new(ROUTE, self.server.clone()));
        match &self.token {
            Some(token) => client.with_header("authorization", &format!("Bearer {}", token.expose())),
            None => Ok(client),
        }
    }
}

fn check(status: u16, purpose: &str) -> Result<()> {
    match status {
        200..300 => Ok(()),
        401 | 403 => Err(Kind::Unreachable
            .error(format!("ntfy does not let ntfy_token {purpose}"))
            .caused_by(Cause::LoginRefused)),
        _ => Err(Kind::Failed.error(format!("ntfy answered HTTP {status} when asked to {purpose}"))),
    }
}
