//! A command's frames on their way from its thread into an HTTP reply.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use hyper::body::{Body, Bytes};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, Interval, interval_at, timeout};

use crate::served::{Frame, FrameSink, wire};

/// How often a client is told that its command is still running.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
/// How long a client may leave its output unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

/// Makes the two ends. Call it within the runtime.
pub(super) fn channel() -> (FrameSender, FrameBody) {
    let (sender, receiver) = mpsc::channel(4);
    let heartbeat = interval_at(Instant::now() + HEARTBEAT_INTERVAL, HEARTBEAT_INTERVAL);
    let sink =
        FrameSender { sender, runtime: Handle::current(), queued: Mutex::default(), is_stuck: AtomicBool::new(false) };
    (sink, FrameBody { receiver, heartbeat, first: None })
}

pub(super) struct FrameSender {
    sender: mpsc::Sender<Bytes>,
    runtime: Handle,
    queued: Mutex<Vec<u8>>,
    is_stuck: AtomicBool,
}

impl FrameSender {
    /// Whether the client has hung up, or has stopped reading.
    pub fn is_gone(&self) -> bool {
        self.sender.is_closed() || self.is_stuck.load(Ordering::Relaxed)
    }
}

impl FrameSink for FrameSender {
    fn send(&self, frame: &Frame) {
        // A keyed client never runs a command itself, so it need not be told that the daemon has taken one.
        if !matches!(frame, Frame::Taken) {
            // Only a frame of over 4 GB cannot be encoded.
            let _ = wire::encode(frame, &mut self.queued.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    fn flush(&self) -> bool {
        let bytes = std::mem::take(&mut *self.queued.lock().unwrap_or_else(PoisonError::into_inner));
        if !bytes.is_empty() && !self.is_gone() {
            let sent = self.runtime.block_on(async { self.sender.send_timeout(bytes.into(), WRITE_TIMEOUT).await });
            self.is_stuck.store(sent.is_err(), Ordering::Relaxed);
        }
        !self.is_gone()
    }
}

pub(super) struct FrameBody {
    receiver: mpsc::Receiver<Bytes>,
    heartbeat: Interval,
    first: Option<Bytes>,
}

impl FrameBody {
    /// Waits a moment for the first output, so that a quick command's reply leaves in one piece.
    pub async fn started(mut self) -> Self {
        self.first = timeout(HEARTBEAT_INTERVAL, self.receiver.recv()).await.ok().flatten();
        self
    }
}

impl Body for FrameBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<hyper::body::Frame<Bytes>, Infallible>>> {
        let next = self.first.take().map_or_else(|| self.receiver.poll_recv(context), |first| Poll::Ready(Some(first)));
        let bytes = match next {
            Poll::Ready(bytes) => bytes,
            Poll::Pending => {
                ready!(self.heartbeat.poll_tick(context));
                let mut bytes = Vec::new();
                wire::encode(&Frame::Alive, &mut bytes).ok().map(|()| bytes.into())
            }
        };
        Poll::Ready(bytes.map(|bytes| Ok(hyper::body::Frame::data(bytes))))
    }
}
