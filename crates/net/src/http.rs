//! The one HTTP client: ureq, running over our [`Stream`].

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::config::Config;
pub use ureq::http::Method;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Request, Uri};
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport};

use super::{Endpoint, REPLY_LIMIT, Stream, USER_AGENT};
use kit::{Error, Kind, Result};

const BUFFER: usize = 16 << 10;

/// A reply whose body has not been read yet.
type Reply = ureq::http::Response<ureq::Body>;

/// An HTTP client for one service. It returns every status as it is, redirects included.
pub struct Client {
    agent: ureq::Agent,
    endpoint: Endpoint,
    headers: HeaderMap,
    reply_limit: usize,
}

/// How a [`Client`] departs from the usual.
#[derive(Debug, Clone, Default)]
pub struct Terms {
    /// A Unix socket to connect to, in place of the endpoint's host and port.
    pub socket: Option<PathBuf>,
    /// When all its requests together have to be over.
    pub deadline: Option<Instant>,
    /// The largest reply that it reads, in place of [`REPLY_LIMIT`].
    pub reply_limit: Option<usize>,
}

/// A whole reply.
#[derive(Debug)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// The body, decompressed.
    pub body: Vec<u8>,
}

impl Client {
    /// A client that has not connected yet.
    pub fn new(endpoint: Endpoint) -> Self {
        Self::on_terms(endpoint, Terms::default())
    }

    /// Like [`new`](Self::new), with another route or other limits.
    pub fn on_terms(endpoint: Endpoint, terms: Terms) -> Self {
        let reply_limit = terms.reply_limit.unwrap_or(REPLY_LIMIT);
        let config = Config::builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_global(Some(endpoint.patience))
            .user_agent(USER_AGENT)
            // Compressing pays on a network and only costs on this machine.
            .accept_encoding(if endpoint.url.is_loopback() { "identity" } else { "gzip" })
            .build();
        let agent = ureq::Agent::with_parts(config, Dial(endpoint.clone(), terms), DialResolves);
        Self { agent, endpoint, headers: HeaderMap::new(), reply_limit }
    }

    /// Adds a header, such as a token, to every request.
    pub fn with_header(mut self, name: &str, value: &str) -> Result<Self> {
        let name = HeaderName::try_from(name).map_err(|_| {
            Kind::Usage
                .error(format!("a header's name for {} holds a space or other stray character", self.endpoint.name))
        })?;
        let value = HeaderValue::from_str(value).map_err(|_| {
            let problem = format!("the token for {} holds a line break or other stray character", self.endpoint.name);
            Kind::Usage.error(problem).hint("copy the token again")
        })?;
        self.headers.insert(name, value);
        Ok(self)
    }

    /// The service that this client talks to.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Reads `path`, in which any outside text has been through [`escape`](super::escape).
    pub fn get(&self, path: &str) -> Result<Response> {
        self.exchange(Method::GET, path, None, true)
    }

    /// Sends `body` as JSON, once. If it left but no answer came, the error is [`Kind::Unconfirmed`].
    pub fn send(&self, method: Method, path: &str, body: &impl Serialize) -> Result<Response> {
        self.exchange(method, path, Some(as_json(body)?), false)
    }

    /// Like [`send`](Self::send), without a body: for a request that has an effect, even as a `GET`.
    pub fn send_bare(&self, method: Method, path: &str) -> Result<Response> {
        self.exchange(method, path, None, false)
    }

    /// Posts `question` as JSON, to a route that only reads.
    pub fn query(&self, path: &str, question: &impl Serialize) -> Result<Response> {
        self.exchange(Method::POST, path, Some(as_json(question)?), true)
    }

    /// Posts `question` as JSON, once, and returns the reply as it comes: its head, and a reader of its body.
    pub fn stream(&self, path: &str, question: &serde_json::Value) -> Result<(Response, impl Read + use<>)> {
        let reply = self.begin(Method::POST, path, Some(as_json(question)?));
        let (head, body) = reply.map_err(|error| self.failure(error, false))?.into_parts();
        let reply = Response { status: head.status.as_u16(), headers: head.headers, body: Vec::new() };
        Ok((reply, body.into_reader().take(self.reply_limit as u64)))
    }

    fn begin(&self, method: Method, path: &str, body: Option<String>) -> Result<Reply, ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.endpoint.url));
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        match body {
            Some(body) => self.agent.run(request.header("content-type", "application/json").body(body)?),
            None => self.agent.run(request.body(())?),
        }
    }

    fn exchange(&self, method: Method, path: &str, body: Option<String>, reads: bool) -> Result<Response> {
        let attempt = || {
            let (head, mut body) = self.begin(method, path, body)?.into_parts();
            // The limit is taken after decompression, which ureq's own is not.
            let mut bytes = Vec::new();
            if body.as_reader().take(self.reply_limit as u64).read_to_end(&mut bytes)? == self.reply_limit {
                return Err(io::Error::other(format!("its reply is over {} MB", self.reply_limit >> 20)).into());
            }
            Ok(Response { status: head.status.as_u16(), headers: head.headers, body: bytes })
        };
        attempt().map_err(|error| self.failure(error, reads))
    }

    /// Starts to read `path`. The endpoint's patience then bounds each wait, and nothing bounds the whole.
    pub(super) fn open(&self, path: &str) -> Result<Reply> {
        let request = self.agent.get(format!("{}{path}", self.endpoint.url)).config().timeout_global(None).build();
        request.call().map_err(|error| self.failure(error, true))
    }

    fn failure(&self, error: ureq::Error, reads: bool) -> Error {
        let lost = match error {
            ureq::Error::Other(cause) => match cause.downcast::<Error>() {
                Ok(never_connected) => return *never_connected,
                Err(cause) => io::Error::other(cause),
            },
            ureq::Error::Timeout(_) => io::ErrorKind::TimedOut.into(),
            other => other.into_io(),
        };
        let lost = self.endpoint.lost(&lost);
        let hint = "the request had left, so it may have been carried out: check before sending it again";
        if reads { lost } else { Error { kind: Kind::Unconfirmed, ..lost }.hint(hint) }
    }
}

impl Response {
    /// The body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.body)
    }

    /// A header's value, if it is there and is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// Gives ureq its connections, so that HTTP and WebSocket share name resolution and trust.
#[derive(Debug)]
struct Dial(Endpoint, Terms);

/// Stands in for ureq's resolver, as [`Dial`] looks names up itself.
#[derive(Debug)]
struct DialResolves;

#[derive(Debug)]
struct Wire {
    stream: Stream,
    buffers: LazyBuffers,
    bounds: Bounds,
}

/// What ends a wait, besides ureq's own time-outs.
#[derive(Debug, Clone, Copy)]
struct Bounds {
    patience: Duration,
    latest: Option<Instant>,
}

impl Resolver for DialResolves {
    fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        Ok(self.empty())
    }
}

impl Connector for Dial {
    type Out = Wire;

    fn connect(&self, details: &ConnectionDetails, _: Option<()>) -> Result<Option<Wire>, ureq::Error> {
        let Self(endpoint, terms) = self;
        let bounds = Bounds { patience: endpoint.patience, latest: terms.deadline };
        let deadline = bounds.deadline(details.timeout);
        let stream = match &terms.socket {
            Some(path) => Stream::connect_local(path, deadline).map_err(|error| endpoint.lost(&error)),
            None => endpoint.connect(deadline),
        };
        let stream = stream.map_err(|error| ureq::Error::Other(error.into()))?;
        Ok(Some(Wire { stream, buffers: LazyBuffers::new(BUFFER, BUFFER), bounds }))
    }
}

impl Transport for Wire {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.set_deadline(self.bounds.deadline(timeout));
        self.stream.write_all(&self.buffers.output()[..amount])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.set_deadline(self.bounds.deadline(timeout));
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.is_idle()
    }

    fn is_tls(&self) -> bool {
        self.stream.is_secure()
    }
}

impl Bounds {
    fn deadline(self, timeout: NextTimeout) -> Instant {
        let own = Instant::now() + self.patience.min(*timeout.after);
        self.latest.map_or(own, |latest| latest.min(own))
    }
}

fn as_json(body: &impl Serialize) -> Result<String> {
    serde_json::to_string(body).map_err(|error| Kind::Failed.error(format!("cannot write the request: {error}")))
}
