//! What the engine asks its host to do.

use std::panic::AssertUnwindSafe;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use kit::{Error, Kind, Result};

use crate::job::{Checkpoint, Job};

/// The actions that the engine needs from its host. The engine makes each call on a thread of its own.
pub trait Executor: Send + Sync {
    /// Speaks a reminder.
    fn speak(&self, text: &str, satellite: Option<&str>) -> Result<()>;
    /// Leaves a notification in place of speech that has failed.
    fn notify(&self, text: &str) -> Result<()>;
    /// Tells the owner of failures. An error means that nothing was sent.
    fn alert(&self, text: &str) -> Result<()>;
    /// Runs a job and returns its output; `None` for a step of a fade that goes on.
    fn run(&self, job: &Job, attempt: &JobAttempt) -> Result<Option<String>, Box<RunError>>;
    /// The zone for a reminder that another program wrote without one.
    fn zone(&self) -> Result<Tz>;
    /// A job's command line, without secrets.
    fn describe(&self, job: &Job) -> String;
    /// What to call a job without a name where anybody may read it.
    fn label(&self, job: &Job) -> String;
}

/// One try at an occurrence of a job.
#[derive(Debug, Clone)]
pub struct JobAttempt {
    /// When the occurrence was due.
    pub due: DateTime<Utc>,
    /// Where an earlier try stopped; `None` for the first.
    pub resume: Option<Checkpoint>,
}

/// Why a run failed.
#[derive(Debug)]
pub struct RunError {
    /// The error.
    pub error: Error,
    /// Whether its message may hold memories, or whatever a skill printed.
    pub is_private: bool,
    /// Where another try may go on, if the write was certainly not sent.
    pub retry_from: Option<Checkpoint>,
}

impl From<Error> for Box<RunError> {
    fn from(error: Error) -> Self {
        Self::new(RunError { error, is_private: false, retry_from: None })
    }
}

/// Turns a panic into an error, so that a bug in one job does not stop the engine.
pub(super) fn catch_panic<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Kind::Failed.error("it crashed").into()))
}
