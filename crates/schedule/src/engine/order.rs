//! Keeping overdue jobs in the order of their times, so that "unlock at 9:00" cannot overtake "lock at 9:01".

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use chrono::{DateTime, Utc};

/// A slow job holds up a later one for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A job's place among those that start together. Dropping it lets the later ones go ahead.
pub(super) struct QueuePosition {
    /// Nothing is ever sent. It disconnects when every earlier job has ended.
    earlier_jobs: Receiver<()>,
    later_jobs: Vec<Sender<()>>,
    longest_wait: Duration,
}

impl QueuePosition {
    /// A position for each of the jobs that were due at these times. Jobs with the same time run side by side.
    pub fn for_each(times: &[DateTime<Utc>]) -> Vec<Self> {
        let first = times.iter().min().copied().unwrap_or_default();
        let mut positions = Vec::new();
        let mut senders = Vec::new();
        for time in times {
            let (sender, earlier_jobs) = mpsc::channel();
            // Had the jobs run on time, the first would have had no more of a start than this.
            let longest_wait = (*time - first).to_std().unwrap_or_default().min(LONGEST_WAIT);
            positions.push(Self { earlier_jobs, later_jobs: Vec::new(), longest_wait });
            senders.push((time, sender));
        }
        for (position, time) in positions.iter_mut().zip(times) {
            let later = senders.iter().filter(|(other, _)| *other > time);
            position.later_jobs.extend(later.map(|(_, sender)| sender.clone()));
        }
        positions
    }

    /// Waits for the jobs that were due earlier.
    pub fn wait(&self) {
        let _ = self.earlier_jobs.recv_timeout(self.longest_wait);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn overdue_jobs_run_in_the_order_of_their_times() {
        let minutes = [3, 2, 1, 1];
        let times = minutes.map(|minute| DateTime::from_timestamp(minute * 60, 0).unwrap());
        let order = &Mutex::new(Vec::new());
        std::thread::scope(|scope| {
            for (position, minute) in QueuePosition::for_each(&times).into_iter().zip(minutes) {
                scope.spawn(move || {
                    position.wait();
                    order.lock().unwrap().push(minute);
                });
            }
        });
        assert_eq!(*order.lock().unwrap(), [1, 1, 2, 3]);
    }
}
