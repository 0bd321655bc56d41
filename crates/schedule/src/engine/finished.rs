//! What worker threads report back to the engine.

use chrono::DateTime;
use chrono_tz::Tz;
use kit::Result;

use super::claim::WorkLock;
use super::runner::{JobAttempt, RunError};
use crate::history::RunStatus;
use crate::job::{Job, Retry};
use crate::reminder::{self, Reminder};

pub(super) enum WorkerReport {
    Delivery(Box<FinishedDelivery>),
    Run(Box<FinishedRun>),
    Alert(Result<bool>),
}

/// An attempt that has ended.
pub(super) struct FinishedDelivery {
    pub(super) reminder: Reminder,
    pub(super) due: DateTime<Tz>,
    pub(super) is_late: bool,
    pub(super) attempt: reminder::DeliveryOutcome,
    pub(super) claim: WorkLock,
}

/// A run that has ended.
pub(super) struct FinishedRun {
    pub(super) job: Job,
    pub(super) attempt: JobAttempt,
    /// `Ok(None)` for a step of a fade that goes on.
    pub(super) outcome: Result<Option<String>, Box<RunError>>,
    pub(super) _claim: WorkLock,
}

/// The change to make to a job after a run.
pub(super) struct JobUpdate {
    pub(super) job: String,
    pub(super) status: RunStatus,
    pub(super) retry: Option<Retry>,
}
