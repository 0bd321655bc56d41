//! Deadlines as time-outs.

use std::io;
use std::time::{Duration, Instant};

/// The time until `deadline`, or a time-out error if it has passed.
pub fn time_left(deadline: Instant) -> io::Result<Duration> {
    let left = deadline.saturating_duration_since(Instant::now());
    if left.is_zero() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(left) }
}
