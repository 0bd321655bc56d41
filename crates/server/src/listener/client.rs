//! The client of an agent that has a key. It needs no settings and no data folder.

use std::io::{BufReader, Read};
use std::time::Duration;

use command::{Invocation, Printer};
use kit::env::Env;
use kit::secret::Secret;
use kit::{Cause, Error, Kind, Result};
use net::{Client, Endpoint, Method, Url};
use serde_json::{Value, json};

use super::commands::{KeyedCommand, VERSION};
use super::key::pin_of;
use crate::served::{CommandLine, Output, wire};

/// The variable with the listener's address.
pub const URL: &str = "HOMEAI_URL";
/// The variable with the key.
pub const KEY: &str = "HOMEAI_KEY";
/// The daemon sends a sign of life every 2 s.
const LONGEST_SILENCE: Duration = Duration::from_secs(8);
/// An MCP call has no signs of life, and may wait for a device or for the owner.
const MCP_TIMEOUT: Duration = Duration::from_secs(120);

/// A daemon's listener, and the key for it.
#[derive(Clone)]
pub struct KeyedClient {
    endpoint: Endpoint,
    key: Secret,
}

impl KeyedClient {
    /// The client that the variables describe; `None` if neither is set.
    pub fn of(env: &Env) -> Result<Option<Self>> {
        let (url, key) = match (env.var(URL), env.var(KEY)) {
            (Some(url), Some(key)) => (Url::parse(url).map_err(|error| error.about(URL))?, Secret::new(key)),
            (None, None) => return Ok(None),
            (url, _) => {
                let (set, missing) = if url.is_some() { (URL, KEY) } else { (KEY, URL) };
                let error = Kind::Usage.error(format!("{set} is set, but {missing} is not"));
                return Err(error.hint("set both; the owner gets them from `homeai key add NAME`"));
            }
        };
        let endpoint = Endpoint { pin: pin_of(&key), ..Endpoint::new("homeai's daemon", url.without("/mcp")) };
        Ok(Some(Self { endpoint, key }))
    }

    /// The listener's address.
    pub fn url(&self) -> &Url {
        &self.endpoint.url
    }

    /// The key.
    pub fn key(&self) -> &Secret {
        &self.key
    }

    /// Has the daemon run the command `words`, prints its output, and returns its exit status.
    pub fn run(&self, invocation: &Invocation, words: Vec<String>, env: &Env, printer: &Printer) -> u8 {
        self.exchange(invocation, words, env, printer).unwrap_or_else(|error| match error.kind {
            // Nothing can be in doubt about a command that only reads.
            Kind::Unconfirmed if !invocation.writes() => {
                printer.fail(&Error { kind: Kind::Unreachable, hint: None, ..error })
            }
            _ => printer.fail(&error),
        })
    }

    /// Passes one MCP message on, and returns the answer if there is one. `tools` are those to offer.
    pub fn mcp(&self, message: &Value, tools: &[String]) -> Result<Option<Value>> {
        let query = if tools.is_empty() { String::new() } else { format!("?tools={}", net::escape(&tools.join(","))) };
        let reply = self.client(MCP_TIMEOUT)?.send(Method::POST, &format!("/mcp{query}"), message)?;
        match (reply.status, reply.json::<Value>()) {
            (202, _) => Ok(None),
            (_, Ok(answer)) if answer["jsonrpc"].is_string() => Ok(Some(answer)),
            (status, _) => Err(self.refusal(status, &reply.body)),
        }
    }

    fn exchange(&self, invocation: &Invocation, words: Vec<String>, env: &Env, printer: &Printer) -> Result<u8> {
        let files = invocation.open_files()?;
        let mut output = Output::new(invocation, &files, printer);
        let line = CommandLine { words, layout: printer.layout, files };
        let command = json!(KeyedCommand { version: VERSION.into(), caller: env.caller().clone(), line });
        let client = self.client(LONGEST_SILENCE)?;
        let (head, body) = client.follow(Method::POST, "/command", Some(&command), LONGEST_SILENCE)?;
        let mut body = BufReader::new(body);
        if head.status != 200 {
            let mut reason = Vec::new();
            // The status says enough if the reason does not arrive.
            let _ = body.take(4096).read_to_end(&mut reason);
            return Err(self.refusal(head.status, &reason));
        }
        loop {
            let frame = wire::read(&mut body).map_err(|error| {
                let hint = "it may have been carried out: look at `ha-ctl log` before you send it again";
                Error { kind: Kind::Unconfirmed, ..self.endpoint.lost(&error) }.hint(hint)
            })?;
            if let Some(status) = output.show(frame) {
                return Ok(status);
            }
        }
    }

    fn client(&self, timeout: Duration) -> Result<Client> {
        let client = Client::new(Endpoint { timeout, ..self.endpoint.clone() });
        client.with_header("authorization", &format!("Bearer {}", self.key.expose()))
    }

    fn refusal(&self, status: u16, body: &[u8]) -> Error {
        let reason = serde_json::from_slice::<Value>(body).ok().and_then(|it| Some(it["error"].as_str()?.to_owned()));
        match (status, reason) {
            (401, Some(reason)) => {
                self.endpoint.unreachable(reason).hint("ask the owner for a new key").caused_by(Cause::LoginRefused)
            }
            (413, Some(reason)) => Kind::Usage.error(reason),
            (_, Some(reason)) => self.endpoint.unreachable(reason),
            // A proxy may have passed the command on before it gave up.
            (504, None) => Error { kind: Kind::Unconfirmed, ..self.endpoint.unreachable("HTTP 504") },
            (_, None) => {
                let error = self.endpoint.unreachable(format_args!("it does not answer like homeai (HTTP {status})"));
                error.hint(format!("{URL} is the address under [daemon] listen, not that of Home Assistant"))
            }
        }
    }
}
