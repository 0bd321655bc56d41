//! Running jobs.

use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use kit::Result;

use super::claim::{self, Claim};
use super::finished::{Ending, Finished, Run};
use super::limits::{AT_ONCE, SOON};
use super::runner::{Attempt, Runner, contained};
use super::state::{Engine, EngineEvent};
use super::timetable::Then;
use crate::entries::Entries;
use crate::failure::{Failure, Source};
use crate::history::{History, Record, Status};
use crate::job::{GRACE, Job, RETRIED_FOR, Retry};

/// An occurrence that does not run.
struct Skip {
    due: DateTime<Utc>,
    reason: String,
    /// Whether the owner asked for that, by a pause.
    is_wanted: bool,
}

fn record(job: &Job, runner: &dyn Runner, due: DateTime<Utc>, status: Status, detail: String) -> Record {
    Record { job: job.id.clone(), name: job.name.clone().unwrap_or_else(|| runner.describe(job)), due, status, detail }
}

fn failure(job: &Job, runner: &dyn Runner, reason: &str, now: DateTime<Utc>) -> Failure {
    Failure::new(Source::Job, &job.id, &job.name.clone().unwrap_or_else(|| runner.label(job)), reason, now)
}

/// The attempt to start, with the claim to it.
type Start = Option<(Attempt, Claim)>;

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
        (Some(due), _) => Some(Attempt { due, resume: None }),
        (None, Some(retry)) if retry.at <= now => Some(Attempt { due: retry.due, resume: Some(retry.from.clone()) }),
        (None, _) => None,
    };
    let mut start = None;
    if let Some(attempt) = attempt {
        let starts_at = if attempt.resume.is_some() { now } else { attempt.due };
        if let Some(until) = job.pause(entries).filter(|until| starts_at < *until) {
            job.retry = None;
            skipped.push(Skip { due: attempt.due, reason: format!("paused until {}", shown(until)), is_wanted: true });
        } else if let Some(claim) = Claim::take(data, crate::hash_of(&job.id))? {
            start = Some((attempt, claim));
        } else if let Some(retry) = job.retry.as_mut().filter(|_| attempt.resume.is_some()) {
            retry.at = now + SOON;
        } else {
            skipped.push(Skip { due: attempt.due, reason: "its last run had not ended".into(), is_wanted: false });
        }
    }
    // A fade makes up for lost steps with its next.
    skipped.retain(|_| job.fade.is_none());
    job.last = start.as_ref().map(|_| Status::Started).or(skipped.first().map(|_| Status::Skipped)).or(job.last);
    Ok((start, skipped))
}

/// Notes in its job how a run ended.
fn settle(entries: &mut Entries<Job>, ending: &Ending) -> Result<()> {
    let Some((at, mut job)) = entries.search(&ending.job, |job| job.id == ending.job).pop() else { return Ok(()) };
    (job.last, job.retry) = (Some(ending.status), ending.retry.clone());
    if job.fade.is_some() || job.delete_after_run && ending.status == Status::Done {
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
        // Only one that has no occurrence left, or is off, may have none.
        let wake = |job: &Job| {
            job.wake(now).map_or_else(
                || job.when.check().map(|()| None).map_err(|error| error.about(format!("job {}", job.id))),
                |next| Ok(Some(next)),
            )
        };
        self.news.extend(self.jobs.refresh(wake)?.into_iter().map(EngineEvent::Trouble));

        let free = AT_ONCE - self.running;
        if free == 0 {
            self.jobs_waiting_since = self.jobs.earliest().filter(|due| *due <= now).map(|_| noticed);
            return Ok(());
        }
        let (mut starting, mut records, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_any_waiting = false;
        self.jobs.attend(now, |entries, at| {
            if starting.len() == free {
                is_any_waiting = true;
                return Ok(Then::Wait);
            }
            let mut job = entries.get(at)?;
            if let Some(end) = job.fade.as_ref().map(|fade| fade.end).filter(|end| noticed - *end > GRACE) {
                let reason = "its end was missed";
                records.push(record(&job, &*self.runner, end, Status::Skipped, reason.into()));
                failures.push(failure(&job, &*self.runner, reason, now));
                return Ok(Then::Remove);
            }
            let (start, skipped) = decide(&mut job, entries, &self.data, now, noticed)?;
            for Skip { due, reason, is_wanted } in skipped {
                failures.extend((!is_wanted).then(|| failure(&job, &*self.runner, &reason, now)));
                records.push(record(&job, &*self.runner, due, Status::Skipped, reason));
            }
            if let Some((attempt, claim)) = start {
                starting.push((job.clone(), attempt, claim));
                // This try may send the write, so a crash must not leave it to be tried again.
                job.retry = None;
            }
            entries.put(at, &job)?;
            Ok(Then::Wake(job.wake(now)))
        })?;
        self.jobs_waiting_since = is_any_waiting.then_some(noticed);
        self.unsaved.append(&mut failures);

        for (job, attempt, claim) in starting {
            self.running += 1;
            self.spawn(move |runner| {
                let outcome = contained(|| runner.run(&job, &attempt));
                Finished::Run(Box::new(Run { job, attempt, outcome, _claim: claim }))
            });
        }
        self.keep(records)
    }

    /// Closes the runs that were started and that nobody holds the claim to.
    fn record_interruptions(&mut self, now: DateTime<Utc>) -> Result<()> {
        let started = |entries: &Entries<Job>| {
            entries.search("started", |job| job.last == Some(Status::Started) && job.fade.is_none())
        };
        if started(&self.jobs.file.read()?).is_empty() {
            return Ok(());
        }
        let (records, failures) = self.jobs.file.update(|entries| {
            let (history, mut records, mut failures) = (History::in_folder(&self.data), Vec::new(), Vec::new());
            for (_, job) in started(entries) {
                let Some(_claim) = Claim::take(&self.data, crate::hash_of(&job.id))? else { continue };
                let began = job.after.unwrap_or(now);
                // The history is written first, so it may have the ending.
                let ending = history.newest_first().find(|it| it.job == job.id && it.status != Status::Skipped);
                let ending = ending.filter(|it| job.when.last_until(it.due, began, job.tz).is_none());
                let reason = "the daemon ended while it ran, so it may be done in part";
                let status = ending.as_ref().map_or(Status::Interrupted, |ending| ending.status);
                if ending.is_none() {
                    records.push(record(&job, &*self.runner, began, status, reason.into()));
                }
                if status != Status::Done {
                    failures.push(failure(&job, &*self.runner, reason, now));
                }
                settle(entries, &Ending { job: job.id, status, retry: None })?;
            }
            Ok((records, failures))
        })?;
        self.unsaved.extend(failures);
        self.keep(records)
    }

    pub(super) fn record_runs(&mut self, now: DateTime<Utc>) -> Result<()> {
        let runs = std::mem::take(&mut self.runs);
        let records = runs.iter().filter_map(|run| self.conclude(run, now)).collect();
        // A line that the history does not take is reported and given up, so that it holds up no job.
        let kept = self.keep(records);
        if !self.unsettled.is_empty() {
            self.jobs.file.update(|entries| self.unsettled.iter().try_for_each(|ending| settle(entries, ending)))?;
            self.unsettled.clear();
        }
        kept
    }

    /// Decides what follows from a run. Returns its line for the history, which gets only the first try and the last.
    fn conclude(&mut self, run: &Run, now: DateTime<Utc>) -> Option<Record> {
        let Run { job, attempt, .. } = run;
        let (status, detail, retry) = match &run.outcome {
            Ok(output) => (Status::Done, output.clone()?, None),
            Err(failed) => {
                let message = &failed.error.message;
                let retry = failed.retry_from.clone().and_then(|from| Retry::after(job, attempt.due, from, now));
                if retry.is_none() {
                    let withheld = format!("`schedule-ctl history {}` has the reason", job.id);
                    let reason = if failed.is_private { &withheld } else { message };
                    self.unsaved.push(failure(job, &*self.runner, reason, now));
                }
                let detail = if retry.is_some() { format!("to be tried again: {message}") } else { message.clone() };
                (Status::Failed, detail, retry)
            }
        };
        let is_between = attempt.resume.is_some() && retry.is_some();
        let record = record(job, &*self.runner, attempt.due, status, detail);
        self.unsettled.push(Ending { job: job.id.clone(), status, retry });
        if is_between {
            self.news.push(EngineEvent::Ended(record));
            return None;
        }
        Some(record)
    }

    fn keep(&mut self, records: Vec<Record>) -> Result<()> {
        let written = History::in_folder(&self.data).append(&records);
        self.news.extend(records.into_iter().map(EngineEvent::Ended));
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
        claims.into_iter().try_for_each(|path| Claim::at(path).map(drop))
    }
}
