//! What worker threads report back to the engine.

use chrono::DateTime;
use chrono_tz::Tz;
use kit::Result;

use super::claim::Claim;
use super::runner::{Attempt, RunError};
use crate::history::Status;
use crate::job::{Job, Retry};
use crate::reminder::{self, Reminder};

pub(super) enum Finished {
    Delivery(Box<Delivery>),
    Run(Box<Run>),
    Alert(Result<bool>),
}

/// An attempt that has ended.
pub(super) struct Delivery {
    pub(super) reminder: Reminder,
    pub(super) due: DateTime<Tz>,
    pub(super) is_late: bool,
    pub(super) attempt: reminder::DeliveryOutcome,
    pub(super) claim: Claim,
}

/// A run that has ended.
pub(super) struct Run {
    pub(super) job: Job,
    pub(super) attempt: Attempt,
    /// `Ok(None)` for a step of a fade that goes on.
    pub(super) outcome: Result<Option<String>, Box<RunError>>,
    pub(super) _claim: Claim,
}

/// What a run leaves in its job.
pub(super) struct Ending {
    pub(super) job: String,
    pub(super) status: Status,
    pub(super) retry: Option<Retry>,
}
