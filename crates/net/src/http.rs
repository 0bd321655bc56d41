//! The HTTP client that every service uses.

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use kit::{Error, Kind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use ureq_proto::http::Method;
use ureq_proto::http::{self, HeaderMap, HeaderName, HeaderValue, Request, header};

use crate::endpoint::{Endpoint, REPLY_LIMIT, USER_AGENT};
use crate::exchange::{Body, Outgoing, Pool};
use crate::stream::Stream;

/// A reply whose body has not been read yet.
type Reply = http::Response<Body>;

/// Whether a request may change something. That decides how a lost reply is reported.
#[derive(Clone, Copy)]
enum Purpose {
    Read,
    Write,
}

/// An HTTP client for one service. It returns every status as it is, redirects included.
pub struct Client {
    endpoint: Endpoint,
    headers: HeaderMap,
    options: ClientOptions,
    pool: Pool,
}

/// The options of a [`Client`].
#[derive(Debug, Clone, Default)]
pub struct ClientOptions {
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
        Self::with_options(endpoint, ClientOptions::default())
    }

    /// Like [`new`](Self::new), with another route or other limits.
    pub fn with_options(endpoint: Endpoint, options: ClientOptions) -> Self {
        // Compression saves time on a network, and only costs time on this machine.
        let encoding = if endpoint.url.is_loopback() { "identity" } else { "gzip" };
        let headers = [(header::USER_AGENT, USER_AGENT), (header::ACCEPT, "*/*"), (header::ACCEPT_ENCODING, encoding)];
        let headers = headers.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value))).collect();
        Self { endpoint, headers, options, pool: Pool::default() }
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
        self.exchange(Method::GET, path, None, Purpose::Read)
    }

    /// Sends `body` as JSON, once. If it left but no answer came, the error is [`Kind::Unconfirmed`].
    pub fn send(&self, method: Method, path: &str, body: &impl Serialize) -> Result<Response> {
        self.exchange(method, path, Some(as_json(body)?), Purpose::Write)
    }

    /// Like [`send`](Self::send), without a body: for a request that has an effect, even as a `GET`.
    pub fn send_bare(&self, method: Method, path: &str) -> Result<Response> {
        self.exchange(method, path, None, Purpose::Write)
    }

    /// Posts `question` as JSON, to a route that only reads.
    pub fn query(&self, path: &str, question: &impl Serialize) -> Result<Response> {
        self.exchange(Method::POST, path, Some(as_json(question)?), Purpose::Read)
    }

    /// Posts `question` as JSON, once, and returns the reply as it comes: its head, and a reader of its body.
    pub fn stream(&self, path: &str, question: &serde_json::Value) -> Result<(Response, impl Read + use<>)> {
        let reply = self.begin(Method::POST, path, Some(as_json(question)?), Purpose::Write)?;
        Ok(self.split(reply))
    }

    /// Starts to read `path`. The endpoint's time limit then applies to each wait, and none applies to the whole.
    pub(super) fn open(&self, path: &str) -> Result<(Response, impl Read + use<>)> {
        self.follow(Method::GET, path, None, self.endpoint.timeout)
    }

    /// Sends a request, once, for a reply that may never end. Each wait for more of its body takes at most `silence`.
    pub fn follow(
        &self,
        method: Method,
        path: &str,
        body: Option<&serde_json::Value>,
        silence: Duration,
    ) -> Result<(Response, impl Read + Send + use<>)> {
        let purpose = if method == Method::GET { Purpose::Read } else { Purpose::Write };
        let mut reply = self.begin(method, path, body.map(as_json).transpose()?, purpose)?;
        reply.body_mut().stall_limit = Some(silence);
        Ok(decode(reply))
    }

    fn exchange(&self, method: Method, path: &str, body: Option<String>, purpose: Purpose) -> Result<Response> {
        let (mut response, mut body) = self.split(self.begin(method, path, body, purpose)?);
        let length = body.read_to_end(&mut response.body).map_err(|error| self.lost(&error, purpose))?;
        if length == self.reply_limit() {
            let too_long = io::Error::other(format!("its reply is over {} MB", length >> 20));
            return Err(self.lost(&too_long, purpose));
        }
        Ok(response)
    }

    /// Sends a request, and reads the head of its reply.
    fn begin(&self, method: Method, path: &str, body: Option<String>, purpose: Purpose) -> Result<Reply> {
        let request = self.format(method, path, body);
        let request = request.map_err(|error| Kind::Failed.error(format!("cannot write the request: {error}")))?;
        let stream = self.connect()?;
        // Up to here nothing has been sent, so only a later failure leaves a write in doubt.
        request.send(stream, self.pool.clone()).map_err(|error| self.lost(&error, purpose))
    }

    fn format(&self, method: Method, path: &str, body: Option<String>) -> io::Result<Outgoing> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.endpoint.url));
        let mut request = request.body(()).map_err(io::Error::other)?;
        *request.headers_mut() = self.headers.clone();
        if body.is_some() {
            request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        Outgoing::new(request, body.unwrap_or_default().as_bytes())
    }

    /// The idle connection or a new one, with the deadline of a request that starts now.
    fn connect(&self) -> Result<Stream> {
        let own_deadline = self.endpoint.deadline();
        let deadline = self.options.deadline.map_or(own_deadline, |shared| shared.min(own_deadline));
        if deadline > Instant::now()
            && let Some(mut stream) = self.pool.take()
        {
            stream.set_deadline(deadline);
            return Ok(stream);
        }
        match &self.options.socket {
            Some(path) => Stream::connect_local(path, deadline).map_err(|error| self.endpoint.lost(&error)),
            None => self.endpoint.connect(deadline),
        }
    }

    /// A reply's head and its body. The size limit applies after decompression.
    fn split(&self, reply: Reply) -> (Response, impl Read + use<>) {
        let (head, body) = decode(reply);
        (head, body.take(self.reply_limit() as u64))
    }

    fn reply_limit(&self) -> usize {
        self.options.reply_limit.unwrap_or(REPLY_LIMIT)
    }

    /// The error for a request that was sent and got no whole reply.
    fn lost(&self, error: &io::Error, purpose: Purpose) -> Error {
        let lost = self.endpoint.lost(error);
        match purpose {
            Purpose::Read => lost,
            Purpose::Write => Error { kind: Kind::Unconfirmed, ..lost }
                .hint("the request had left, so it may have been carried out: check before sending it again"),
        }
    }
}

/// A reply's head, and a reader that decompresses its body.
fn decode(reply: Reply) -> (Response, Box<dyn Read + Send>) {
    let (head, body) = reply.into_parts();
    let response = Response { status: head.status.as_u16(), headers: head.headers, body: Vec::new() };
    let is_compressed = response.header("content-encoding") == Some("gzip") && !body.is_empty();
    if is_compressed { (response, Box::new(MultiGzDecoder::new(body))) } else { (response, Box::new(body)) }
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

fn as_json(body: &impl Serialize) -> Result<String> {
    serde_json::to_string(body).map_err(|error| Kind::Failed.error(format!("cannot write the request: {error}")))
}
