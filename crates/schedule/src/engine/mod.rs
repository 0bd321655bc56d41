//! The engine that delivers reminders and runs jobs when they are due.
//!
//! Any number of engines may work on one data folder. A reminder is marked after it has been spoken, under a
//! [`Claim`], so a crash can repeat it and never lose it. A job is marked before it runs, so a crash can lose one
//! run and never repeat it. The engine has no clock: it is told the time.

mod claim;
mod failures;
mod jobs;
mod reminders;
#[cfg(test)]
mod tests;
mod timetable;

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use claim::Claim;
use kit::{Error, Kind, Result};
use timetable::{Then, Timetable};

use crate::failure::Failure;
use crate::history::Record;
use crate::job::{Checkpoint, Job};
use crate::reminder::Reminder;

/// How many reminders, and how many jobs, are under way at most. Each has a thread and a connection.
const AT_ONCE: usize = 48;
/// When something that cannot be started now is looked at again.
const SOON: TimeDelta = TimeDelta::milliseconds(200);

/// What the engine has others do. Each call has a thread of its own.
pub trait Runner: Send + Sync {
    /// Speaks a reminder.
    fn speak(&self, text: &str) -> Result<()>;
    /// Leaves a notification in place of speech that has failed.
    fn notify(&self, text: &str) -> Result<()>;
    /// Tells the owner of failures. An error means that nothing was sent.
    fn alert(&self, text: &str) -> Result<()>;
    /// Runs a job and returns its output; `None` for a step of a fade that goes on.
    fn run(&self, job: &Job, attempt: &Attempt) -> Result<Option<String>, Box<RunError>>;
    /// The zone for a reminder that another program wrote without one.
    fn zone(&self) -> Result<Tz>;
    /// A job's command line, without secrets.
    fn describe(&self, job: &Job) -> String;
    /// What to call a job without a name where anybody may read it.
    fn label(&self, job: &Job) -> String;
}

/// One try at an occurrence of a job.
#[derive(Debug, Clone)]
pub struct Attempt {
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

/// Something that has happened, for whoever keeps a log.
#[derive(Debug, Clone, PartialEq)]
pub enum EngineEvent {
    /// An occurrence of a job or a reminder has ended.
    Ended(Record),
    /// A file or an entry cannot be read or written.
    Trouble(Error),
}

/// The engine for one data folder.
pub struct Engine {
    data: PathBuf,
    runner: Arc<dyn Runner>,
    /// How long after its time a reminder is called late.
    late_after: TimeDelta,
    reminders: Timetable<Reminder>,
    jobs: Timetable<Job>,
    failures: Timetable<Failure>,
    report: mpsc::Sender<Finished>,
    reports: mpsc::Receiver<Finished>,
    /// Work that is done and not yet in the files. Its claims are held until it is.
    deliveries: Vec<reminders::Delivery>,
    runs: Vec<jobs::Run>,
    /// Endings that `jobs.json` has not taken yet, as on a full disk.
    unsettled: Vec<jobs::Ending>,
    /// Failures that `failures.json` has not taken yet.
    unsaved: Vec<Failure>,
    speaking: usize,
    running: usize,
    is_alerting: bool,
    /// No alert is tried before this time, after one whose outcome could not be stored.
    alerts_paused_until: Option<DateTime<Utc>>,
    /// When to try the reminders again whose failed speech could not be recorded.
    unrecorded_retry: Option<DateTime<Utc>>,
    /// Whether due reminders are waiting for a free thread.
    has_waiting_reminders: bool,
    /// Since when due jobs have been waiting for a free thread. That wait does not make them missed.
    jobs_waiting_since: Option<DateTime<Utc>>,
    news: Vec<EngineEvent>,
    last_trouble: Option<Error>,
    last_turn: Option<DateTime<Utc>>,
}

enum Finished {
    Delivery(Box<reminders::Delivery>),
    Run(Box<jobs::Run>),
    Alert(Result<bool>),
}

impl Engine {
    /// An engine that has not read anything yet.
    pub fn new(data: &Path, runner: Arc<dyn Runner>, late_after: TimeDelta) -> Self {
        let (report, reports) = mpsc::channel();
        let (reminders, jobs) = (Timetable::new(data), Timetable::new(data));
        Self {
            data: data.into(),
            runner,
            late_after,
            reminders,
            jobs,
            failures: Timetable::new(data),
            report,
            reports,
            deliveries: Vec::new(),
            runs: Vec::new(),
            unsettled: Vec::new(),
            speaking: 0,
            running: 0,
            unsaved: Vec::new(),
            is_alerting: false,
            alerts_paused_until: None,
            unrecorded_retry: None,
            has_waiting_reminders: false,
            jobs_waiting_since: None,
            news: Vec::new(),
            last_trouble: Default::default(),
            last_turn: Default::default(),
        }
    }

    /// Notices changes in the files, starts what is due, and records what has finished. It waits for no work.
    pub fn turn(&mut self, now: DateTime<Utc>) -> Vec<EngineEvent> {
        let outcomes = [self.start_reminders(now), self.start_jobs(now)];
        outcomes.into_iter().for_each(|outcome| self.report_trouble(outcome));
        self.record(now)
    }

    /// Records what has finished, and tells the owner what has failed. It starts no reminder or job.
    pub fn record(&mut self, now: DateTime<Utc>) -> Vec<EngineEvent> {
        self.wait(Duration::ZERO);
        let outcomes =
            [self.record_deliveries(now), self.record_runs(now), self.save_failures(), self.start_alert(now)];
        outcomes.into_iter().for_each(|outcome| self.report_trouble(outcome));
        std::mem::take(&mut self.news)
    }

    /// When the next thing is due, as far as the files showed at the last turn.
    pub fn next_due(&self) -> Option<DateTime<Utc>> {
        let reminder = self.reminders.earliest().filter(|_| self.speaking < AT_ONCE);
        let job = self.jobs.earliest().filter(|_| self.running < AT_ONCE);
        reminder.into_iter().chain(job).min()
    }

    /// Whether anything is being spoken or run.
    pub fn is_busy(&self) -> bool {
        self.speaking + self.running > 0 || self.is_alerting
    }

    /// Whether the last turn left something that is due for want of a free thread.
    pub fn has_backlog(&self) -> bool {
        self.has_waiting_reminders || self.jobs_waiting_since.is_some()
    }

    /// Sleeps for `time`, or until some work finishes.
    pub fn wait(&mut self, time: Duration) {
        let all: Vec<_> = self.reports.recv_timeout(time).into_iter().chain(self.reports.try_iter()).collect();
        for finished in all {
            match finished {
                Finished::Delivery(delivery) => {
                    self.speaking -= 1;
                    self.deliveries.push(*delivery);
                }
                Finished::Run(run) => {
                    self.running -= 1;
                    self.runs.push(*run);
                }
                Finished::Alert(outcome) => self.end_alert(outcome),
            }
        }
    }

    fn spawn(&self, work: impl FnOnce(&dyn Runner) -> Finished + Send + 'static) {
        let (runner, report) = (self.runner.clone(), self.report.clone());
        std::thread::spawn(move || report.send(work(&*runner)).is_ok());
    }

    /// A fault that lasts is reported once.
    fn report_trouble(&mut self, outcome: Result<()>) {
        if let Some(error) = outcome.err().filter(|error| self.last_trouble.as_ref() != Some(error)) {
            self.news.push(EngineEvent::Trouble(self.last_trouble.insert(error).clone()));
        }
    }
}

/// One job's bug must not take the others' engine down.
fn contained<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Kind::Failed.error("it crashed").into()))
}
