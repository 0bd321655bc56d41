//! Polling for the end of a job that the server does not announce.

use std::time::{Duration, Instant};

/// However short a wait, a server gets this long to answer.
pub(crate) const MIN_ANSWER_TIME: Duration = Duration::from_secs(2);
/// How long the last poll of a wait may take.
const GRACE: Duration = Duration::from_millis(1500);

/// When a server that hangs is given up on, in a wait that is to be over at `end`.
pub(crate) fn cutoff(end: Instant) -> Instant {
    end.max(Instant::now() + MIN_ANSWER_TIME) + GRACE
}

/// The delays between polls of a job. They start short, because most jobs are short, and then double.
pub(crate) struct Backoff {
    rest: Duration,
    end: Instant,
}

impl Backoff {
    pub fn until(end: Instant) -> Self {
        Self { rest: Duration::from_millis(20), end }
    }

    /// How long to sleep before the next poll; `None` if the time is over.
    pub fn next_delay(&mut self) -> Option<Duration> {
        let rest = self.rest.min(self.end.checked_duration_since(Instant::now())?);
        self.rest = (self.rest * 2).min(Duration::from_millis(500));
        Some(rest)
    }

    /// Sleeps, and returns whether there was time left for another poll.
    pub fn rest(&mut self) -> bool {
        self.next_delay().map(std::thread::sleep).is_some()
    }
}
