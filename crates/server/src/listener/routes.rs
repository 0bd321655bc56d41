//! One HTTP request: the checks that each passes, and the two routes.

use std::time::Duration;

use access::Caller;
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use kit::env::Env;
use kit::keys::KeyStore;
use kit::secret::Secret;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::commands::{self, KeyedCommand, Program, VERSION};
use super::connections::{Activity, MOST_PER_KEY, Slot, Workload};
use super::stream::{self, FrameBody};

/// How long a client has for the TLS handshake, again for the headers, and again for the body.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(5);
const BODY_LIMIT: usize = 1 << 20;

type Reply = Response<Either<Full<Bytes>, FrameBody>>;
/// Why a request is turned away.
type Refusal = (StatusCode, String);

#[derive(Clone)]
pub(super) struct Routes {
    pub env: Env,
    pub program: Program,
    pub workload: Workload,
}

impl Routes {
    pub async fn answer(self, request: Request<Incoming>, activity: &Activity) -> Reply {
        self.route(request, activity).await.unwrap_or_else(|(status, reason)| {
            let mut reply = json_reply(status, &json!({"error": reason}));
            let demand = match status {
                StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
                StatusCode::METHOD_NOT_ALLOWED => Some((header::ALLOW, "POST")),
                StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
                _ => None,
            };
            reply.headers_mut().extend(demand.map(|(name, value)| (name, HeaderValue::from_static(value))));
            reply
        })
    }

    async fn route(self, request: Request<Incoming>, activity: &Activity) -> Result<Reply, Refusal> {
        check_origin(request.headers())?;
        let (name, key) = self.authenticate(request.headers())?;
        let (head, body) = request.into_parts();
        let path = head.uri.path().trim_end_matches('/');
        if !["/command", "/mcp"].contains(&path) {
            return Err((StatusCode::NOT_FOUND, "the routes are /command and /mcp".into()));
        }
        if head.method != Method::POST {
            return Err((StatusCode::METHOD_NOT_ALLOWED, "this route takes only POST".into()));
        }
        let busy = || {
            (StatusCode::TOO_MANY_REQUESTS, format!("this key has {MOST_PER_KEY} requests under way; nothing was done"))
        };
        let slot = self.workload.take_slot(&name, activity).ok_or_else(busy)?;
        let body = read_body(body).await?;
        if path == "/command" {
            return self.command((name, key), &body, slot).await;
        }
        let tools = head.uri.query().and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("tools=")));
        let tools = tools
            .map(|list| percent_encoding::percent_decode_str(&list.replace('+', " ")).decode_utf8_lossy().into_owned());
        self.mcp(name, tools, body, slot).await
    }

    /// The name and the text of the request's key.
    fn authenticate(&self, headers: &HeaderMap) -> Result<(String, Secret), Refusal> {
        let value = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let given =
            value.and_then(|value| value.split_once(' ')).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let key = Secret::new(given.map_or("", |(_, key)| key));
        match KeyStore::of(&self.env).name_of(&key) {
            Ok(Some(name)) => Ok((name, key)),
            Ok(None) => Err((StatusCode::UNAUTHORIZED, "the key is wrong, or has been removed".into())),
            Err(_) => Err((StatusCode::SERVICE_UNAVAILABLE, "the daemon cannot read its keys".into())),
        }
    }

    async fn command(self, key: (String, Secret), body: &[u8], slot: Slot) -> Result<Reply, Refusal> {
        let Some(command) = serde_json::from_slice::<KeyedCommand>(body).ok().filter(|it| it.version == VERSION) else {
            return Err((StatusCode::BAD_REQUEST, format!("it takes commands only from homeai {VERSION}")));
        };
        let (sink, frames) = stream::channel();
        // If the client leaves, a write goes on, and still counts against the key.
        spawn_blocking(move || {
            let _slot = slot;
            commands::run(&self.env, self.program, key, command, sink);
        });
        Ok(Response::new(Either::Right(frames.started().await)))
    }

    async fn mcp(self, name: String, tools: Option<String>, body: Bytes, slot: Slot) -> Result<Reply, Refusal> {
        let answered = spawn_blocking(move || {
            let _slot = slot;
            let env = commands::env_for_key(&self.env, &name, &Caller::default().by_model(None))?;
            (self.program.mcp)(&env, tools.as_deref(), &body)
        });
        match answered.await {
            Ok(Ok(Some(answer))) if answer["id"].is_null() => Ok(json_reply(StatusCode::BAD_REQUEST, &answer)),
            Ok(Ok(Some(answer))) => Ok(json_reply(StatusCode::OK, &answer)),
            Ok(Ok(None)) => Ok(reply(StatusCode::ACCEPTED, Bytes::new())),
            Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, error.message)),
            Err(_) => Err((
                StatusCode::INTERNAL_SERVER_ERROR,
                "the request has crashed, and part of it may have been done".into(),
            )),
        }
    }
}

/// Turns away what a web page has made a browser send. The listener has no pages, so its own origin is never a page's.
fn check_origin(headers: &HeaderMap) -> Result<(), Refusal> {
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
    let parse = |value: &HeaderValue| net::Url::parse(value.to_str().ok()?).ok();
    let is_own = match (parse(origin), headers.get(header::HOST).and_then(parse)) {
        (Some(origin), Some(host)) => origin.is_loopback() && host.is_loopback() && origin.port() == host.port(),
        _ => false,
    };
    if is_own { Ok(()) } else { Err((StatusCode::FORBIDDEN, "web pages may not call this listener".into())) }
}

async fn read_body(body: Incoming) -> Result<Bytes, Refusal> {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("a request has at most {} MiB", BODY_LIMIT >> 20));
    if body.size_hint().lower() > BODY_LIMIT as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(READ_TIMEOUT, Limited::new(body, BODY_LIMIT).collect()).await {
        Ok(collected) => collected.map(|whole| whole.to_bytes()).map_err(|_| too_large()),
        Err(_) => Err((StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time".into())),
    }
}

fn reply(status: StatusCode, body: Bytes) -> Reply {
    let mut reply = Response::new(Either::Left(Full::new(body)));
    *reply.status_mut() = status;
    reply
}

fn json_reply(status: StatusCode, value: &Value) -> Reply {
    let mut reply = reply(status, value.to_string().into());
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    reply
}
