//! The engine's state, and its main steps.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use kit::{Error, Result};

use super::finished::{FinishedDelivery, FinishedRun, JobUpdate, WorkerReport};
use super::limits::MAX_CONCURRENT;
use super::runner::Executor;
use super::timetable::Timetable;
use crate::failure::Failure;
use crate::history::RunRecord;
use crate::job::Job;
use crate::reminder::Reminder;

/// Something that has happened, for whoever keeps a log.
#[derive(Debug, Clone, PartialEq)]
pub enum EngineEvent {
    /// An occurrence of a job or a reminder has ended.
    Ended(RunRecord),
    /// A file or an entry cannot be read or written.
    Trouble(Error),
}

/// The engine for one data folder.
pub struct Engine {
    pub(super) data: PathBuf,
    pub(super) runner: Arc<dyn Executor>,
    /// How long after its time a reminder is called late.
    pub(super) late_after: TimeDelta,
    pub(super) reminders: Timetable<Reminder>,
    pub(super) jobs: Timetable<Job>,
    pub(super) failures: Timetable<Failure>,
    pub(super) report: mpsc::Sender<WorkerReport>,
    pub(super) reports: mpsc::Receiver<WorkerReport>,
    /// Work that is done and not yet in the files. Its claims are held until it is.
    pub(super) deliveries: Vec<FinishedDelivery>,
    pub(super) runs: Vec<FinishedRun>,
    /// Endings that `jobs.json` has not taken yet, as on a full disk.
    pub(super) unsaved_updates: Vec<JobUpdate>,
    /// Failures that `failures.json` has not taken yet.
    pub(super) unsaved_failures: Vec<Failure>,
    pub(super) speaking: usize,
    pub(super) running: usize,
    pub(super) is_alerting: bool,
    pub(super) is_jobs_file_unreadable: bool,
    /// No alert is tried before this time, after one whose outcome could not be stored.
    pub(super) alerts_paused_until: Option<DateTime<Utc>>,
    /// When to try the reminders again whose failed speech could not be recorded.
    pub(super) unrecorded_retry: Option<DateTime<Utc>>,
    /// Whether due reminders are waiting for a free thread.
    pub(super) has_waiting_reminders: bool,
    /// Since when due jobs have been waiting for a free thread. That wait does not make them missed.
    pub(super) jobs_waiting_since: Option<DateTime<Utc>>,
    pub(super) events: Vec<EngineEvent>,
    pub(super) last_trouble: Option<Error>,
    pub(super) last_turn: Option<DateTime<Utc>>,
}

impl Engine {
    /// An engine that has not read anything yet.
    pub fn new(data: &Path, runner: Arc<dyn Executor>, late_after: TimeDelta) -> Self {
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
            unsaved_updates: Vec::new(),
            speaking: 0,
            running: 0,
            unsaved_failures: Vec::new(),
            is_alerting: false,
            is_jobs_file_unreadable: false,
            alerts_paused_until: None,
            unrecorded_retry: None,
            has_waiting_reminders: false,
            jobs_waiting_since: None,
            events: Vec::new(),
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
        std::mem::take(&mut self.events)
    }

    /// When the next thing is due, as far as the files showed at the last turn.
    pub fn next_due(&self) -> Option<DateTime<Utc>> {
        let reminder = self.reminders.earliest().filter(|_| self.speaking < MAX_CONCURRENT);
        let job = self.jobs.earliest().filter(|_| self.running < MAX_CONCURRENT);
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
                WorkerReport::Delivery(delivery) => {
                    self.speaking -= 1;
                    self.deliveries.push(*delivery);
                }
                WorkerReport::Run(run) => {
                    self.running -= 1;
                    self.runs.push(*run);
                }
                WorkerReport::Alert(outcome) => self.end_alert(outcome),
            }
        }
    }

    pub(super) fn spawn(&self, work: impl FnOnce(&dyn Executor) -> WorkerReport + Send + 'static) {
        let (runner, report) = (self.runner.clone(), self.report.clone());
        std::thread::spawn(move || report.send(work(&*runner)).is_ok());
    }

    /// Reports an error, unless it is the same as the last one.
    pub(super) fn report_trouble(&mut self, outcome: Result<()>) {
        if let Some(error) = outcome.err().filter(|error| self.last_trouble.as_ref() != Some(error)) {
            self.events.push(EngineEvent::Trouble(self.last_trouble.insert(error).clone()));
        }
    }
}
