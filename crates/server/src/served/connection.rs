//! The daemon's end of one client's connection.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::execute::FrameSink;
use super::wire::{self, Frame};

pub(super) struct Connection {
    pub stream: UnixStream,
    /// The frames that have not been sent yet.
    queued: Mutex<Vec<u8>>,
    is_writing: AtomicBool,
}

impl Connection {
    pub fn new(stream: UnixStream) -> Self {
        Self { stream, queued: Mutex::default(), is_writing: AtomicBool::new(false) }
    }

    /// Whether its command has been taken as one that may write.
    pub fn is_writing(&self) -> bool {
        self.is_writing.load(Ordering::Relaxed)
    }

    /// A client sends nothing after its request, so whatever there is to read is the end of the stream.
    pub fn is_hung_up(&self) -> bool {
        self.is_ready(PollFlags::IN)
    }

    /// Tells the client that the daemon has not hung. It never waits for a client that has stopped reading.
    pub fn send_heartbeat(&self) {
        let mut bytes = Vec::new();
        if let Ok(_between_frames) = self.queued.try_lock()
            && self.is_ready(PollFlags::OUT)
            && wire::encode(&Frame::Alive, &mut bytes).is_ok()
        {
            let _ = (&self.stream).write_all(&bytes);
        }
    }

    fn is_ready(&self, event: PollFlags) -> bool {
        poll(&mut [PollFd::new(&self.stream, event)], Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    }
}

impl FrameSink for Connection {
    fn send(&self, frame: &Frame) {
        self.is_writing.fetch_or(matches!(frame, Frame::Taken), Ordering::Relaxed);
        // Only a frame of over 4 GB cannot be encoded.
        let _ = wire::encode(frame, &mut self.queued.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn flush(&self) -> bool {
        let mut queued = self.queued.lock().unwrap_or_else(PoisonError::into_inner);
        (&self.stream).write_all(&std::mem::take(&mut *queued)).is_ok()
    }
}
