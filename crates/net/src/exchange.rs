//! One HTTP/1.1 request and its reply on a [`Stream`].
//!
//! `ureq-proto` formats and parses the protocol, and this file moves the bytes. ureq's own client has no stable way to
//! use a Unix socket, our name lookup or our certificate check.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ureq_proto::BodyMode;
use ureq_proto::client::state::{RecvBody, RecvResponse};
use ureq_proto::client::{Call, RecvBodyResult, RecvResponseResult, SendRequestResult};
use ureq_proto::http::header::CONTENT_LENGTH;
use ureq_proto::http::{Method, Request, Response};

use crate::stream::Stream;

const READ_SIZE: usize = 16 << 10;
/// Room for what a request's head has besides its address and our headers, such as the method and the host.
const ADDED_TO_HEAD: usize = 1 << 10;
/// The most bytes that a head may have, or a line between two chunks of a body.
const HEAD_LIMIT: usize = 64 << 10;
/// A server may close an idle connection just as a request leaves, so an old one is not used again.
const LONGEST_IDLE: Duration = Duration::from_secs(15);

/// Keeps a client's connection open between two requests.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Option<(Stream, Instant)>>>);

impl Pool {
    /// The connection of the last request, if it can still be used.
    pub fn take(&self) -> Option<Stream> {
        let (stream, since) = self.0.lock().ok()?.take()?;
        (since.elapsed() < LONGEST_IDLE && stream.is_idle()).then_some(stream)
    }

    fn keep(&self, stream: Stream) {
        if let Ok(mut idle) = self.0.lock() {
            *idle = Some((stream, Instant::now()));
        }
    }
}

/// A request that is ready to be sent.
pub struct Outgoing {
    bytes: Vec<u8>,
    call: Call<RecvResponse>,
}

impl Outgoing {
    /// Formats a request. Nothing is sent yet.
    pub fn new(mut request: Request<()>, body: &[u8]) -> io::Result<Self> {
        let has_body = !body.is_empty() || matches!(*request.method(), Method::POST | Method::PUT | Method::PATCH);
        if has_body {
            request.headers_mut().insert(CONTENT_LENGTH, body.len().into());
        }
        let headers: usize = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len() + 4).sum();
        let head_room = request.uri().to_string().len() + headers + ADDED_TO_HEAD;
        let mut call = Call::new(request).map_err(io::Error::other)?;
        if has_body {
            call.force_send_body();
        }
        let mut call = call.proceed();
        let mut bytes = vec![0; head_room];
        let length = call.write(&mut bytes).map_err(io::Error::other)?;
        bytes.truncate(length);
        bytes.extend(body);
        let call = match call.proceed().map_err(io::Error::other)? {
            Some(SendRequestResult::RecvResponse(call)) => Some(call),
            Some(SendRequestResult::SendBody(mut call)) => {
                call.consume_direct_write(body.len()).map_err(io::Error::other)?;
                call.proceed()
            }
            Some(SendRequestResult::Await100(_)) | None => None,
        };
        Ok(Self { bytes, call: call.ok_or_else(|| io::Error::other("the request's headers cannot be sent"))? })
    }

    /// Sends the request once, and reads the head of the reply. The stream goes to `pool` once the body is read.
    pub fn send(mut self, mut stream: Stream, pool: Pool) -> io::Result<Response<Body>> {
        stream.write_all(&self.bytes)?;
        stream.flush()?;
        let mut input = Input { stream, unread: Vec::new() };
        let head = loop {
            let (used, head) = self.call.try_response(&input.unread, false).map_err(io::Error::other)?;
            input.unread.drain(..used);
            match head {
                Some(head) => break head,
                None if used == 0 => input.receive()?,
                None => {}
            }
        };
        let mut body = Body { reading: None, pool, stall_limit: None };
        match self.call.proceed() {
            Some(RecvResponseResult::RecvBody(call)) => body.reading = Some((call, input)),
            Some(RecvResponseResult::Cleanup(call)) if !call.must_close_connection() => input.release(&body.pool),
            _ => {}
        }
        Ok(head.map(|()| body))
    }
}

/// A connection, and what has arrived on it but is not parsed yet.
struct Input {
    stream: Stream,
    unread: Vec<u8>,
}

impl Input {
    /// Waits for more bytes. The end of the connection is [`ErrorKind::UnexpectedEof`].
    fn receive(&mut self) -> io::Result<()> {
        if self.unread.len() > HEAD_LIMIT {
            return Err(io::Error::other("the headers of its reply are too long"));
        }
        let mut buffer = [0; READ_SIZE];
        let length = self.stream.read(&mut buffer)?;
        self.unread.extend(&buffer[..length]);
        if length == 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    fn release(self, pool: &Pool) {
        if self.unread.is_empty() {
            pool.keep(self.stream);
        }
    }
}

/// The body of a reply, read as it arrives. It is an error if the connection ends before the body does.
pub struct Body {
    /// `None` once the body has ended.
    reading: Option<(Call<RecvBody>, Input)>,
    pool: Pool,
    /// If this is set, it limits each wait, and the request's deadline no longer applies.
    pub stall_limit: Option<Duration>,
}

impl Body {
    /// Whether nothing is left to read.
    pub fn is_empty(&self) -> bool {
        self.reading.is_none()
    }

    fn finish(&mut self) {
        if let Some((call, input)) = self.reading.take()
            && let Some(RecvBodyResult::Cleanup(call)) = call.proceed()
            && !call.must_close_connection()
        {
            input.release(&self.pool);
        }
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some((call, input)) = &mut self.reading {
            let (used, length) = call.read(&input.unread, buffer).map_err(io::Error::other)?;
            input.unread.drain(..used);
            let ends_with_connection = call.body_mode() == BodyMode::CloseDelimited;
            if call.can_proceed() && !ends_with_connection {
                self.finish();
                return Ok(length);
            }
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if used > 0 {
                continue;
            }
            if let Some(limit) = self.stall_limit {
                input.stream.set_deadline(Instant::now() + limit);
            }
            // Some servers hang up after the last chunk without sending the blank line that follows it.
            let may_end = ends_with_connection || call.is_ended_chunked();
            match input.receive() {
                Err(error) if may_end && error.kind() == ErrorKind::UnexpectedEof => self.reading = None,
                outcome => outcome?,
            }
        }
        Ok(0)
    }
}
