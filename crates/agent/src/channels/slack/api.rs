//! Slack's Web API.

use std::time::Duration;

use kit::secret::Secret;
use kit::settings::{Setting, Settings, SettingsTable};
use kit::{Cause, Kind, Result};
use net::{Client, Endpoint, Method};
use serde_json::{Value, json};

use super::markup;
use super::settings::SlackSettings;
use crate::provider;

/// How often a call is made while Slack says that there are too many, and the longest wait between two.
const TRIES: usize = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// The error codes that mean that the token is unusable.
const BAD_TOKEN: [&str; 7] = [
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
    "missing_scope",
];

/// The Web API, with one of the two tokens.
pub struct Api {
    client: Client,
    hint: String,
}

impl Api {
    /// With the bot's token, which posts.
    pub fn of_bot(settings: &Settings) -> Result<Self> {
        Self::new(settings, const { SlackSettings::SCHEMA.setting("bot_token") })
    }

    /// With the app's token, which opens sockets.
    pub(super) fn of_app(settings: &Settings) -> Result<Self> {
        Self::new(settings, const { SlackSettings::SCHEMA.setting("app_token") })
    }

    fn new(settings: &Settings, setting: &Setting) -> Result<Self> {
        let table: SlackSettings = settings.get()?;
        let ca_file = table.ca_file.map(|path| settings.env().expand(&path));
        let hint = setting.hint();
        let unset = || Kind::Usage.error(format!("Slack's {} is not set", setting.key.replace('_', " "))).hint(&hint);
        let token = settings.text(setting).map(Secret::new).ok_or_else(unset)?;
        let url = provider::address(settings, "Slack", table.url, "https://slack.com")?;
        let client = Client::new(Endpoint { ca_file, ..Endpoint::new("Slack", url.without("/api")) });
        Ok(Self { client: client.with_header("authorization", &format!("Bearer {}", token.expose()))?, hint })
    }

    pub(super) fn endpoint(&self) -> &Endpoint {
        self.client.endpoint()
    }

    /// Calls a method. It is sent again only where Slack has said that it did nothing.
    pub(super) fn call(&self, method: &str, arguments: &Value) -> Result<Value> {
        let mut tries = 1..TRIES;
        let reply = loop {
            let reply = self.client.send(Method::POST, &format!("/api/{method}"), arguments)?;
            let pause = Duration::from_secs(reply.header("retry-after").and_then(|it| it.parse().ok()).unwrap_or(1));
            if reply.status != 429 || pause > LONGEST_PAUSE || tries.next().is_none() {
                break reply;
            }
            std::thread::sleep(pause);
        };
        let body: Value = reply.json().unwrap_or_default();
        match body["error"].as_str() {
            _ if body["ok"] == true => Ok(body),
            Some(code) if BAD_TOKEN.contains(&code) => Err(Kind::Unreachable
                .error(format!("Slack refuses the token: {code}"))
                .hint(&self.hint)
                .caused_by(Cause::LoginRefused)),
            Some(code @ ("channel_not_found" | "not_in_channel")) => Err(Kind::NotFound
                .error(format!("Slack cannot post there: {code}"))
                .hint("give a channel's or a member's id, and invite the app to the channel")),
            Some(code) => Err(Kind::Failed.error(format!("Slack refused {method}: {code}"))),
            None => Err(self.endpoint().unreachable(format_args!("HTTP {}", reply.status))),
        }
    }

    /// The bot's own member id.
    pub fn identity(&self) -> Result<String> {
        Ok(self.call("auth.test", &json!({}))?["user_id"].as_str().unwrap_or_default().into())
    }

    /// Posts `text` as plain text, to a channel or a member.
    pub(super) fn post_in(&self, channel: &str, thread: Option<&str>, text: &str, blocks: Option<Value>) -> Result<()> {
        // Slack would otherwise fetch every address in the text, and so pass on whatever a model has put there.
        let mut message = json!({
            "channel": channel, "text": markup::written(text), "unfurl_links": false, "unfurl_media": false,
        });
        for (name, value) in [("thread_ts", thread.map(Value::from)), ("blocks", blocks)] {
            if let Some(value) = value {
                message[name] = value;
            }
        }
        self.call("chat.postMessage", &message).map(drop)
    }
}
