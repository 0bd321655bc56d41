//! Limits on the bridge's connections, which axum does not set itself.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::serve::Listener;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, Sleep, sleep};

const MAX_CONNECTIONS: usize = 128;
/// How long a client has for the headers of a request, and again for its body.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection may last, so that a client that reads nothing cannot keep it.
const LIFETIME: Duration = Duration::from_secs(3600);

/// A listener that accepts no connection while too many are open.
pub(super) struct LimitedListener {
    listener: TcpListener,
    slots: Arc<Semaphore>,
}

impl LimitedListener {
    pub fn new(listener: TcpListener) -> Self {
        Self { listener, slots: Arc::new(Semaphore::new(MAX_CONNECTIONS)) }
    }
}

impl Listener for LimitedListener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        // This fails only if the semaphore is closed, which it never is.
        let slot = self.slots.clone().acquire_owned().await.ok();
        let (stream, address) = Listener::accept(&mut self.listener).await;
        let deadline = Box::pin(sleep(READ_TIMEOUT));
        (Connection { stream, deadline, progress: Progress::BeforeRequest, _slot: slot }, address)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

/// A connection for one request. It fails when its deadline passes.
pub(super) struct Connection {
    stream: TcpStream,
    deadline: Pin<Box<Sleep>>,
    progress: Progress,
    _slot: Option<OwnedSemaphorePermit>,
}

/// How much of the request has arrived. An empty line ends its headers.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    BeforeRequest,
    WithinLine,
    AtLineStart,
    HeadersRead,
}

impl Progress {
    fn after(self, byte: &u8) -> Self {
        match (self, byte) {
            (Self::HeadersRead, _) | (_, b'\r') | (Self::BeforeRequest, b'\n') => self,
            (Self::AtLineStart, b'\n') => Self::HeadersRead,
            (_, b'\n') => Self::AtLineStart,
            _ => Self::WithinLine,
        }
    }
}

impl Connection {
    fn check_deadline(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        match self.deadline.as_mut().poll(context) {
            Poll::Ready(()) => Err(io::ErrorKind::TimedOut.into()),
            Poll::Pending => Ok(()),
        }
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.check_deadline(context)?;
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        let received = &buffer.filled()[start..];
        if self.progress == Progress::HeadersRead {
            // A client may close its half after sending, and still wait for the answer.
            return if received.is_empty() { Poll::Pending } else { Poll::Ready(Ok(())) };
        }
        self.progress = received.iter().fold(self.progress, Progress::after);
        if self.progress == Progress::HeadersRead {
            self.deadline.as_mut().reset(Instant::now() + LIFETIME);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.check_deadline(context)?;
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use super::Progress;

    #[test]
    fn only_an_empty_line_after_the_request_line_ends_the_headers() {
        let ends =
            |text: &str| text.as_bytes().iter().fold(Progress::BeforeRequest, Progress::after) == Progress::HeadersRead;
        assert!(ends("GET / HTTP/1.1\r\nhost: a\r\n\r\nbody") && ends("GET / HTTP/1.1\n\n"));
        assert!(!ends("\r\n\r\n\r\n") && !ends("GET / HTTP/1.1\r\nhost: a\r\n"));
    }
}
