//! The limits that keep one caller from shutting out the others.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tokio::task::AbortHandle;

/// How many connections may be open that are not at work for a key.
const MOST_IDLE: usize = 128;
/// How many requests of one key are worked on at once.
pub(super) const MOST_PER_KEY: usize = 32;

/// Whether a connection is at work for a key.
#[derive(Clone, Default)]
pub(super) struct Activity(Arc<AtomicBool>);

/// The open connections, the oldest first.
#[derive(Default)]
pub(super) struct Connections(VecDeque<(AbortHandle, Activity)>);

impl Connections {
    /// Adds a connection. If too many are idle, the oldest of those is closed, so slow senders cannot use up the room.
    pub fn add(&mut self, task: AbortHandle, activity: Activity) {
        self.0.retain(|(task, _)| !task.is_finished());
        self.0.push_back((task, activity));
        let is_idle = |(_, activity): &(AbortHandle, Activity)| !activity.0.load(Ordering::Relaxed);
        if self.0.iter().filter(|connection| is_idle(connection)).count() > MOST_IDLE
            && let Some((oldest, _)) = self.0.iter().position(is_idle).and_then(|at| self.0.remove(at))
        {
            oldest.abort();
        }
    }
}

/// How many requests each key has under way.
#[derive(Clone, Default)]
pub(super) struct Workload(Arc<Mutex<HashMap<String, usize>>>);

/// The right to work on one request, until it is dropped.
pub(super) struct Slot {
    workload: Workload,
    key: String,
    activity: Activity,
}

impl Workload {
    /// `None` if the key has too many requests under way.
    pub fn take_slot(&self, key: &str, activity: &Activity) -> Option<Slot> {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let count = Some(counts.entry(key.to_owned()).or_default()).filter(|count| **count < MOST_PER_KEY)?;
        *count += 1;
        activity.0.store(true, Ordering::Relaxed);
        Some(Slot { workload: self.clone(), key: key.to_owned(), activity: activity.clone() })
    }

    pub fn is_busy(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).values().any(|count| *count > 0)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.activity.0.store(false, Ordering::Relaxed);
        let mut counts = self.workload.0.lock().unwrap_or_else(PoisonError::into_inner);
        counts.get_mut(&self.key).into_iter().for_each(|count| *count -= 1);
    }
}
