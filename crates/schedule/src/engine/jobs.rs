//! Running jobs.

use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use kit::Result;

use super::claim::{self, WorkLock};
use super::finished::{FinishedRun, JobUpdate, WorkerReport};
use super::limits::{MAX_CONCURRENT, RECHECK_DELAY};
use super::order::QueuePosition;
use super::runner::{Executor, JobAttempt, catch_panic};
use super::state::{Engine, EngineEvent};
use super::timetable::NextStep;
use crate::entries::Entries;
use crate::failure::{Failure, FailureSource};
use crate::history::{JobHistory, RunRecord, RunStatus};
use crate::job::{GRACE, Job, RETRIED_FOR, Retry};

/// An occurrence that does not run.
struct Skip {
    due: DateTime<Utc>,
    reason: String,
    /// Whether the owner asked for that, by a pause.
    is_wanted: bool,
}

fn record(job: &Job, runner: &dyn Executor, due: DateTime<Utc>, status: RunStatus, detail: String) -> RunRecord {
    RunRecord {
        job: job.id.clone(),
        name: job.name.clone().unwrap_or_else(|| runner.describe(job)),
        due,
        status,
        detail,
    }
}

fn failure(job: &Job, runner: &dyn Executor, reason: &str, now: DateTime<Utc>) -> Failure {
    // The owner is notified in our words, so nothing that a key wrote may be among them.
    if let Some(key) = job.caller.key() {
        let reason = format!("`schedule-ctl history {}` has the reason", job.id);
        return Failure::new(FailureSource::Job, &job.id, &format!("added by the key {key}"), &reason, now);
    }
    Failure::new(FailureSource::Job, &job.id, &job.name.clone().unwrap_or_else(|| runner.label(job)), reason, now)
}

/// The attempt to start, with the claim to it.
type Start = Option<(JobAttempt, WorkLock)>;

/// Takes a job's occurrences up to `now`, or else the retry that is due.
fn decide(
    job: &mut Job,
    entries: &Entries<Job>,
    data: &Path,
    now: DateTime<Utc>,
    noticed: DateTime<Utc>,
) -> Result<(Start, Vec<Skip>)> {
    let (due, zone) = (job.take_due(now, noticed), job.tz);
    let shown = |time: DateTime<Utc>| time.with_timezone(&zone).format("%a %-d %b %H:%M %Z");
    let mut skipped = Vec::new();
    if let Some(retry) = job.retry.take_if(|retry| noticed - retry.since > RETRIED_FOR + GRACE) {
        let reason = "it could not be sent, and nothing was running to try it again in time".into();
        skipped.push(Skip { due: retry.due, reason, is_wanted: false });
    }
    if let Some((first, last)) = due.missed {
        let since = if first == last { String::new() } else { format!(", like every run since {}", shown(first)) };
        skipped.push(Skip { due: last, reason: format!("missed while nothing was running{since}"), is_wanted: false });
    }
    // A new occurrence takes the place of an earlier one that is still being tried.
    let attempt = match (due.run, &job.retry) {
        (Some(due), _) => Some(JobAttempt { due, resume: None }),
        (None, Some(retry)) if retry.at <= now => Some(JobAttempt { due: retry.due, resume: Some(retry.from.clone()) }),
        (None, _) => None,
    };
    let mut start = None;
    if let Some(attempt) = attempt {
        let starts_at = if attempt.resume.is_some() { now } else { attempt.due };
        if let Some(until) = job.pause(entries).filter(|until| starts_at < *until) {
            job.retry = None;
            skipped.push(Skip { due: attempt.due, reason: format!("paused until {}", shown(until)), is_wanted: true });
        } else if let Some(claim) = WorkLock::take(data, crate::hash_of(&job.id))? {
            start = Some((attempt, claim));
        } else if let Some(retry) = job.retry.as_mut().filter(|_| attempt.resume.is_some()) {
            retry.at = now + RECHECK_DELAY;
        } else {
            skipped.push(Skip { due: attempt.due, reason: "its last run had not ended".into(), is_wanted: false });
        }
    }
    // A fade makes up for lost steps with its next.
    skipped.retain(|_| job.fade.is_none());
    job.last = start.as_ref().map(|_| RunStatus::Started).or(skipped.first().map(|_| RunStatus::Skipped)).or(job.last);
    Ok((start, skipped))
}

/// Notes in its job how a run ended.
fn apply_update(entries: &mut Entries<Job>, ending: &JobUpdate) -> Result<()> {
    let Some((at, mut job)) = entries.search(&ending.job, |job| job.id == ending.job).pop() else { return Ok(()) };
    (job.last, job.retry) = (Some(ending.status), ending.retry.clone());
    if job.fade.is_some() || job.delete_after_run && ending.status == RunStatus::Done {
        entries.remove(&[at]);
        return Ok(());
    }
    entries.put(at, &job)
}

impl Engine {
    pub(super) fn start_jobs(&mut self, now: DateTime<Utc>) -> Result<()> {
        if self.last_turn.is_none() {
            let outcome = self.record_interruptions(now).and(self.sweep_claims());
            self.report_trouble(outcome);
        }
        // Times that were worked out before the clock was set back may be too late.
        let since_last_turn = self.last_turn.replace(now).map_or(TimeDelta::zero(), |last| now - last);
        if since_last_turn < -GRACE {
            self.jobs.forget();
        }
        // Jobs that were waiting when the machine went to sleep have been missed after all.
        let noticed = self.jobs_waiting_since.take().filter(|_| since_last_turn.abs() <= GRACE).unwrap_or(now);
        // Only a job that is finished or disabled may lack a next run.
        let wake = |job: &Job| {
            job.wake(now).map_or_else(
                || job.when.check().map(|()| None).map_err(|error| error.about(format!("job {}", job.id))),
                |next| Ok(Some(next)),
            )
        };
        let refreshed = self.jobs.refresh(wake);
        let has_invalid_jobs = refreshed.as_ref().is_ok_and(|errors| !errors.is_empty());
        // A file that cannot be read is tried at every turn, but it counts as one failure.
        let was_readable = !std::mem::replace(&mut self.is_jobs_file_unreadable, refreshed.is_err());
        if has_invalid_jobs || refreshed.is_err() && was_readable {
            let reason = "a job cannot be read, so it does not run; `schedule-ctl list` has the reason";
            self.unsaved_failures.push(Failure::new(FailureSource::Job, "jobs.json", "jobs.json", reason, now));
        }
        self.events.extend(refreshed?.into_iter().map(EngineEvent::Trouble));

        let free = MAX_CONCURRENT - self.running;
        if free == 0 {
            self.jobs_waiting_since = self.jobs.earliest().filter(|due| *due <= now).map(|_| noticed);
            return Ok(());
        }
        let (mut starting, mut records, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_any_waiting = false;
        self.jobs.process_due(now, |entries, at| {
            if starting.len() == free {
                is_any_waiting = true;
                return Ok(NextStep::Wait);
            }
            let mut job = entries.get(at)?;
            if let Some(end) = job.fade.as_ref().map(|fade| fade.end).filter(|end| noticed - *end > GRACE) {
                let reason = "its end was missed";
                records.push(record(&job, &*self.runner, end, RunStatus::Skipped, reason.into()));
                failures.push(failure(&job, &*self.runner, reason, now));
                return Ok(NextStep::Remove);
            }
            let (start, skipped) = decide(&mut job, entries, &self.data, now, noticed)?;
            for Skip { due, reason, is_wanted } in skipped {
                failures.extend((!is_wanted).then(|| failure(&job, &*self.runner, &reason, now)));
                records.push(record(&job, &*self.runner, due, RunStatus::Skipped, reason));
            }
            if let Some((attempt, claim)) = start {
                starting.push((job.clone(), attempt, claim));
                // This try may send the write, so a crash must not leave it to be tried again.
                job.retry = None;
            }
            entries.put(at, &job)?;
            Ok(NextStep::Wake(job.wake(now)))
        })?;
        self.jobs_waiting_since = is_any_waiting.then_some(noticed);
        self.unsaved_failures.append(&mut failures);

        let times: Vec<_> = starting.iter().map(|(_, attempt, _)| attempt.due).collect();
        for ((job, attempt, claim), position) in starting.into_iter().zip(QueuePosition::for_each(&times)) {
            self.running += 1;
            self.spawn(move |runner| {
                position.wait();
                let outcome = catch_panic(|| runner.run(&job, &attempt));
                WorkerReport::Run(Box::new(FinishedRun { job, attempt, outcome, _claim: claim }))
            });
        }
        self.keep(records)
    }

    /// Records as interrupted the runs that were started and whose lock nobody holds.
    fn record_interruptions(&mut self, now: DateTime<Utc>) -> Result<()> {
        let started = |entries: &Entries<Job>| {
            entries.search("started", |job| job.last == Some(RunStatus::Started) && job.fade.is_none())
        };
        if started(&self.jobs.file.read()?).is_empty() {
            return Ok(());
        }
        let (records, failures) = self.jobs.file.update(|entries| {
            let (history, mut records, mut failures) = (JobHistory::in_folder(&self.data), Vec::new(), Vec::new());
            for (_, job) in started(entries) {
                let Some(_claim) = WorkLock::take(&self.data, crate::hash_of(&job.id))? else { continue };
                let began = job.after.unwrap_or(now);
                // The history is written before the job, so it may already record how the run ended.
                let ending = history.newest_first().find(|it| it.job == job.id && it.status != RunStatus::Skipped);
                let ending = ending.filter(|it| job.when.last_until(it.due, began, job.tz).is_none());
                let reason = "the daemon ended while it ran, so it may be done in part";
                let status = ending.as_ref().map_or(RunStatus::Interrupted, |ending| ending.status);
                if ending.is_none() {
                    records.push(record(&job, &*self.runner, began, status, reason.into()));
                }
                if status != RunStatus::Done {
                    failures.push(failure(&job, &*self.runner, reason, now));
                }
                apply_update(entries, &JobUpdate { job: job.id, status, retry: None })?;
            }
            Ok((records, failures))
        })?;
        self.unsaved_failures.extend(failures);
        self.keep(records)
    }

    pub(super) fn record_runs(&mut self, now: DateTime<Utc>) -> Result<()> {
        let runs = std::mem::take(&mut self.runs);
        let records = runs.iter().filter_map(|run| self.conclude(run, now)).collect();
        // If a history line cannot be written, it is reported and dropped, so that it holds up no job.
        let kept = self.keep(records);
        if !self.unsaved_updates.is_empty() {
            self.jobs
                .file
                .update(|entries| self.unsaved_updates.iter().try_for_each(|ending| apply_update(entries, ending)))?;
            self.unsaved_updates.clear();
        }
        kept
    }

    /// Decides what follows from a run. Returns its line for the history, which gets only the first try and the last.
    fn conclude(&mut self, run: &FinishedRun, now: DateTime<Utc>) -> Option<RunRecord> {
        let FinishedRun { job, attempt, .. } = run;
        let (status, detail, retry) = match &run.outcome {
            Ok(output) => (RunStatus::Done, output.clone()?, None),
            Err(failed) => {
                let message = &failed.error.message;
                let retry = failed.retry_from.clone().and_then(|from| Retry::after(job, attempt.due, from, now));
                if retry.is_none() {
                    let withheld = format!("`schedule-ctl history {}` has the reason", job.id);
                    let reason = if failed.is_private { &withheld } else { message };
                    self.unsaved_failures.push(failure(job, &*self.runner, reason, now));
                }
                let detail = if retry.is_some() { format!("to be tried again: {message}") } else { message.clone() };
                (RunStatus::Failed, detail, retry)
            }
        };
        let is_between = attempt.resume.is_some() && retry.is_some();
        let record = record(job, &*self.runner, attempt.due, status, detail);
        self.unsaved_updates.push(JobUpdate { job: job.id.clone(), status, retry });
        if is_between {
            self.events.push(EngineEvent::Ended(record));
            return None;
        }
        Some(record)
    }

    fn keep(&mut self, records: Vec<RunRecord>) -> Result<()> {
        let written = JobHistory::in_folder(&self.data).append(&records);
        self.events.extend(records.into_iter().map(EngineEvent::Ended));
        written
    }
}

impl Engine {
    /// Removes the claims of engines that were killed.
    pub(super) fn sweep_claims(&self) -> Result<()> {
        let claims = kit::store::list(&self.data.join(claim::FOLDER))?;
        if claims.is_empty() {
            return Ok(());
        }
        let _locks = (self.reminders.file.lock()?, self.jobs.file.lock()?);
        claims.into_iter().try_for_each(|path| WorkLock::at(path).map(drop))
    }
}
