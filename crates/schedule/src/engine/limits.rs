//! How much the engine does at once, and how soon it looks again.

use chrono::TimeDelta;

/// How many reminders, and how many jobs, are under way at most. Each has a thread and a connection.
pub(super) const MAX_CONCURRENT: usize = 48;

/// When something that cannot be started now is looked at again.
pub(super) const RECHECK_DELAY: TimeDelta = TimeDelta::milliseconds(200);
