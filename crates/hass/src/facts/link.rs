//! The way from one request to the server: a connection of its own, or a share in the daemon's.

use std::time::Instant;

use kit::Result;
use serde_json::value::RawValue;

use crate::Facts;
use crate::client::{Query, Rejection};
use crate::facts::Missed;
use crate::guard::Permitted;

/// How many queries go at once. The server hangs up on a client with 4,096 answers waiting, or 1,024 for long.
pub(crate) const MOST_QUERIES: usize = 1000;

/// What came from the server.
pub(crate) enum Incoming {
    /// The answer to the command with this id.
    Answer(u64, Result<Box<RawValue>, Rejection>),
    /// These entities have changed.
    States(Vec<String>),
    /// Nothing, until the deadline.
    Timeout,
}

/// A source of facts, and the way to send calls. Every error is the connection's.
pub(crate) trait Link: Send {
    /// Sets when the waits that follow have to end.
    fn set_deadline(&mut self, deadline: Instant);

    /// Adds what was `missed` to `facts`, in one round trip. What exceeds the limits is missed again.
    fn fetch(&mut self, missed: Missed, facts: &mut Facts) -> Result<()>;

    /// From now on, [`listen`](Self::listen) tells of every change to the states in `facts`.
    fn begin_watch(&mut self, facts: &mut Facts) -> Result<()>;

    /// Queues a command that reads, and returns its id.
    fn ask(&mut self, query: &Query) -> Result<u64>;

    /// Queues a call that the guard has permitted, and returns its id.
    fn send(&mut self, call: Permitted<'_>) -> Result<u64>;

    /// Connects if that is still to be done, and sends what is queued.
    fn flush(&mut self) -> Result<()>;

    /// Sends what is queued, and waits for the next answer or change of state, which it applies to `facts`.
    fn listen(&mut self, facts: &mut Facts) -> Result<Incoming>;

    /// Stops keeping any state current.
    fn unsubscribe(&mut self) -> Result<()>;
}
