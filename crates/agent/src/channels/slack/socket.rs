//! Keeping a Socket Mode connection, and acknowledging what comes over it.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kit::{Cause, Kind, Result};
use net::{Endpoint, UpgradeError, Url, WebSocket};
use serde_json::{Value, json};

use super::Api;
use crate::Log;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// After so long a silence Slack is pinged, and after four times that the connection counts as lost.
const PING_AFTER: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Hands `take` the payload of every envelope, once Slack has been told that it arrived, until `stop` is set.
pub(super) fn listen(app: &Api, stop: &AtomicBool, log: &Log, mut take: impl FnMut(&Value)) -> Result<()> {
    let (mut old, mut backoff) = (None, Backoff::default());
    while let Some(mut socket) = retry(stop, log, || open(app))? {
        // Slack asks for the new one before it closes the old. What has come on that meanwhile comes again.
        if old.take().is_none() {
            log("connected to Slack");
        }
        let opened = Instant::now();
        let why = match receive(&mut socket, stop, &mut take) {
            Ok(reason) if reason == "link_disabled" => {
                return Err(Kind::Unreachable.error("Socket Mode has been switched off in the Slack app's settings"));
            }
            Ok(reason) if stop.load(Ordering::Relaxed) || ["warning", "refresh_requested"].contains(&&*reason) => None,
            Ok(reason) => Some(reason),
            Err(error) => Some(error.to_string()),
        };
        match why {
            Some(why) => log(&format!("lost the connection to Slack: {why}")),
            None => old = Some(socket),
        }
        if opened.elapsed() > LONGEST_PAUSE {
            backoff = Backoff::default();
        }
        backoff.wait(stop);
    }
    Ok(())
}

/// Tries until it works, the token is refused, or `stop` is set.
pub(super) fn retry<T>(stop: &AtomicBool, log: &Log, attempt: impl Fn() -> Result<T>) -> Result<Option<T>> {
    let (mut backoff, mut last) = (Backoff(Duration::from_secs(1)), None);
    while !stop.load(Ordering::Relaxed) {
        match attempt() {
            Err(error) if !error.is(Cause::LoginRefused) => {
                if last.as_ref() != Some(&error) {
                    log(&format!("{}; trying again", last.insert(error)));
                }
                backoff.wait(stop);
            }
            outcome => return outcome.map(Some),
        }
    }
    Ok(None)
}

/// The pause before the next try, which doubles each time.
#[derive(Default)]
struct Backoff(Duration);

impl Backoff {
    fn wait(&mut self, stop: &AtomicBool) {
        let until = Instant::now() + self.0;
        while Instant::now() < until && !stop.load(Ordering::Relaxed) {
            std::thread::sleep(POLL_INTERVAL);
        }
        self.0 = (self.0 * 2).clamp(POLL_INTERVAL, LONGEST_PAUSE);
    }
}

/// The address holds a ticket, so only its host is ever shown.
fn open(app: &Api) -> Result<WebSocket> {
    let reply = app.call("apps.connections.open", &json!({}))?;
    let address = reply["url"].as_str().unwrap_or_default();
    let path = address.match_indices('/').nth(2).map_or(address.len(), |(at, _)| at);
    let endpoint = Endpoint { url: Url::parse(&address[..path])?, ..app.endpoint().clone() };
    WebSocket::open(&endpoint, &address[path..], endpoint.deadline()).map_err(|refusal| match refusal {
        UpgradeError::Status(status, _) => endpoint.unreachable(format_args!("HTTP {status}")),
        UpgradeError::OldHttp(error) | UpgradeError::Error(error) => error,
    })
}

/// Reads until `stop` is set or Slack wants to disconnect, and returns its reason.
fn receive(socket: &mut WebSocket, stop: &AtomicBool, take: &mut impl FnMut(&Value)) -> io::Result<String> {
    let (mut heard, mut pinged) = (Instant::now(), Instant::now());
    while !stop.load(Ordering::Relaxed) {
        socket.set_deadline(Instant::now() + POLL_INTERVAL);
        let frame = match socket.receive_any() {
            Err(error) if error.kind() == ErrorKind::TimedOut && heard.elapsed() < PING_AFTER * 4 => None,
            frame => {
                heard = Instant::now();
                frame?
            }
        };
        socket.set_deadline(Instant::now() + PING_AFTER);
        if heard.max(pinged).elapsed() > PING_AFTER {
            pinged = Instant::now();
            socket.ping()?;
        }
        let frame: Value = frame.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        if frame["type"] == "disconnect" {
            return Ok(frame["reason"].as_str().unwrap_or("no reason").into());
        }
        if frame["envelope_id"].is_string() {
            let told =
                socket.queue(json!({"envelope_id": frame["envelope_id"]}).to_string()).and_then(|()| socket.flush());
            take(&frame["payload"]);
            told?;
        }
    }
    Ok(String::new())
}
