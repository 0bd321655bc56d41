//! What a reply means, whichever service it came from.

use kit::secret::{REDACTED, Secret};
use kit::{Error, Kind, Result};
use net::{Endpoint, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// How much of a server's own explanation is passed on, in characters.
const LONGEST_MESSAGE: usize = 500;

/// The JSON of a successful reply.
pub fn decode<T: DeserializeOwned>(endpoint: &Endpoint, reply: &Response) -> Result<T> {
    if !(200..300).contains(&reply.status) {
        return Err(refusal(endpoint, reply));
    }
    // The parser's error message would quote the reply, which may hold anything.
    reply.json().map_err(|_| wrong_service(endpoint, "its reply is not the JSON expected"))
}

/// The JSON of the reply to a write. What leaves the outcome open is [`Kind::Unconfirmed`].
pub fn decode_write<T: DeserializeOwned>(endpoint: &Endpoint, reply: &Response) -> Result<T> {
    decode(endpoint, reply)
        .map_err(|error| if (300..500).contains(&reply.status) { error } else { as_unconfirmed(error) })
}

/// Marks a failure as unconfirmed: the write was sent, so it must not be sent again.
pub fn as_unconfirmed(error: Error) -> Error {
    Error { kind: Kind::Unconfirmed, ..error }.hint("it may have been carried out: check before sending it again")
}

/// The error for an answer that shows that another program has this address.
pub fn wrong_service(endpoint: &Endpoint, sign: impl std::fmt::Display) -> Error {
    Kind::Unreachable
        .error(format!("{} does not answer like {}: {sign}", endpoint.url, endpoint.name))
        .hint("check the address; another program may have that port")
}

/// The error for a status that the caller has no better words for.
pub fn refusal(endpoint: &Endpoint, reply: &Response) -> Error {
    match (reply.status, message(reply)) {
        (300..=399, _) => {
            let elsewhere = reply.header("location").and_then(|to| to.split('?').next()).unwrap_or("elsewhere");
            let hint = "redirects are never followed, so that no token goes astray: set the final address";
            endpoint.unreachable(format_args!("it redirects to {elsewhere}")).hint(hint)
        }
        (status @ (401 | 403), None) => endpoint
            .unreachable(format_args!("it refuses this request (HTTP {status})"))
            .hint("a proxy in front of it may want a login"),
        (status @ 502..=504, _) => {
            endpoint.unreachable(format_args!("HTTP {status}")).hint("it may be starting; try again shortly")
        }
        (status, Some(message)) => Kind::Failed.error(format!("{} answered HTTP {status}: {message}", endpoint.name)),
        (status, None) => wrong_service(endpoint, format_args!("HTTP {status}")),
    }
}

/// The explanation in an error reply. The rest of it, such as a stack trace, is left alone.
pub fn message(reply: &Response) -> Option<String> {
    let body: Value = reply.json().ok()?;
    body["message"].as_str().or(body["error"].as_str()).map(shortened)
}

/// The start of a text that a server wrote.
pub fn shortened(text: &str) -> String {
    text.chars().take(LONGEST_MESSAGE).collect()
}

/// A text in which a server may have repeated our secrets, without them.
pub fn without_secrets<'a>(text: &str, secrets: impl IntoIterator<Item = &'a Secret>) -> String {
    let secrets = secrets.into_iter().map(Secret::expose).filter(|secret| !secret.is_empty());
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
}

/// An error without our secret.
pub fn without(secret: &Secret, error: Error) -> Error {
    Error { message: without_secrets(&error.message, [secret]), ..error }
}
