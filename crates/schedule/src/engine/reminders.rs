//! Delivering reminders.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use kit::text::count;
use kit::{Error, Kind, Result};

use super::claim::WorkLock;
use super::finished::{FinishedDelivery, WorkerReport};
use super::limits::{MAX_CONCURRENT, RECHECK_DELAY};
use super::runner::{Executor, catch_panic};
use super::state::{Engine, EngineEvent};
use super::timetable::NextStep;
use crate::entries::Entries;
use crate::failure::{Failure, FailureSource};
use crate::history::{RunRecord, RunStatus};
use crate::reminder::{DeliveryOutcome, Reminder};

/// A reminder that is being tried again is late only once people would notice.
const LATE_AFTER_RETRIES: TimeDelta = TimeDelta::minutes(1);
/// When a reminder is looked at again whose zone could not be found out.
const ZONE_RETRY: TimeDelta = TimeDelta::seconds(10);
/// When failed speech is tried again if the file cannot take its state.
const UNRECORDED_RETRY: TimeDelta = TimeDelta::seconds(30);

/// The empty file that marks a reminder as spoken while `reminders.json` cannot be written, as on a full disk.
fn spoken_mark(data: &Path, reminder: &Reminder) -> PathBuf {
    data.join(format!(".spoken-{:016x}", reminder.occurrence()))
}

impl Engine {
    pub(super) fn start_reminders(&mut self, now: DateTime<Utc>) -> Result<()> {
        self.has_waiting_reminders = false;
        if self.unrecorded_retry.take_if(|time| *time <= now).is_some() {
            self.reminders.forget();
        }
        let (runner, asked) = (self.runner.clone(), OnceCell::new());
        let zone_of = |reminder: &Reminder| {
            if reminder.needs_zone() { asked.get_or_init(|| runner.zone()).clone() } else { Ok(Tz::UTC) }
        };
        let wake =
            |reminder: &Reminder| zone_of(reminder).map_or(Ok(Some(now + ZONE_RETRY)), |zone| reminder.wake(zone));
        self.events.extend(self.reminders.refresh(wake)?.into_iter().map(EngineEvent::Trouble));

        let free = MAX_CONCURRENT - self.speaking;
        self.has_waiting_reminders = free == 0 && self.reminders.earliest().is_some_and(|due| due <= now);
        if free == 0 {
            return Ok(());
        }
        let mut starting = Vec::new();
        let process_due = |entries: &mut Entries<Reminder>, at| {
            let reminder = entries.get(at)?;
            match wake(&reminder)? {
                Some(wake) if wake <= now => {}
                later => return Ok(NextStep::Wake(later)),
            }
            if reminder.fired {
                return Ok(NextStep::Remove);
            }
            if starting.len() == free {
                self.has_waiting_reminders = true;
                return Ok(NextStep::Wait);
            }
            let claim = WorkLock::take(&self.data, reminder.occurrence())?;
            let Some(claim) = claim else { return Ok(NextStep::Wake(Some(now + RECHECK_DELAY))) };
            starting.push((reminder.due(zone_of(&reminder)?)?, reminder, claim));
            Ok(NextStep::Wake(None))
        };
        // What is due is spoken even if the file cannot be written.
        let processed = self.reminders.process_due(now, process_due);
        self.has_waiting_reminders &= processed.is_ok();

        for (due, reminder, claim) in starting {
            let is_late = now - due.to_utc()
                > if reminder.is_retried() { self.late_after.max(LATE_AFTER_RETRIES) } else { self.late_after };
            if spoken_mark(&self.data, &reminder).exists() {
                self.deliveries.push(FinishedDelivery {
                    reminder,
                    due,
                    is_late,
                    attempt: DeliveryOutcome::Spoken,
                    claim,
                });
                continue;
            }
            self.speaking += 1;
            self.spawn(move |runner| {
                let text = wording(&reminder, due, is_late, now);
                let attempt = deliver(runner, &text, reminder.satellite.as_deref(), reminder.is_last_try(now));
                WorkerReport::Delivery(Box::new(FinishedDelivery { reminder, due, is_late, attempt, claim }))
            });
        }
        processed
    }

    pub(super) fn record_deliveries(&mut self, now: DateTime<Utc>) -> Result<()> {
        if self.deliveries.is_empty() {
            return Ok(());
        }
        let written = self.reminders.file.update(|entries| {
            for FinishedDelivery { reminder: done, due, is_late, attempt, .. } in &self.deliveries {
                // One that was cancelled or snoozed meanwhile is not found, and stays so.
                for (at, mut reminder) in
                    entries.search(done.search_text(), |other| other.occurrence() == done.occurrence())
                {
                    reminder.record(attempt, *is_late, now, due.timezone());
                    entries.put(at, &reminder)?;
                }
            }
            Ok(())
        });
        if written.is_err() {
            let before = self.deliveries.len();
            self.deliveries.retain(|delivery| !matches!(delivery.attempt, DeliveryOutcome::Again(_)));
            if self.deliveries.len() < before {
                self.unrecorded_retry = Some(now + UNRECORDED_RETRY);
            }
            for delivery in self.deliveries.iter_mut().filter(|delivery| delivery.attempt.may_have_arrived()) {
                let mark = spoken_mark(&self.data, &delivery.reminder);
                if !mark.exists() {
                    delivery.claim.leave_at(&mark);
                }
            }
            return written;
        }
        for FinishedDelivery { reminder, due, attempt, .. } in self.deliveries.drain(..) {
            // There is usually no mark.
            let _ = std::fs::remove_file(spoken_mark(&self.data, &reminder));
            if let DeliveryOutcome::Notified(error) | DeliveryOutcome::Failed(error) = &attempt {
                let reason = format!("it could not be spoken: {error}");
                self.unsaved_failures.push(Failure::new(
                    FailureSource::Reminder,
                    &reminder.id(),
                    "reminder",
                    &reason,
                    now,
                ));
            }
            let (status, detail) = match attempt {
                DeliveryOutcome::Spoken => (RunStatus::Done, "spoken".to_owned()),
                DeliveryOutcome::Again(error) => (RunStatus::Failed, format!("to be tried again: {error}")),
                DeliveryOutcome::Notified(error) => (RunStatus::Done, format!("left as a notification: {error}")),
                DeliveryOutcome::Failed(error) => (RunStatus::Failed, error.message),
            };
            // What a reminder says is private, and this goes to a service's log.
            self.events.push(EngineEvent::Ended(RunRecord {
                job: reminder.id(),
                name: "reminder".into(),
                due: due.to_utc(),
                status,
                detail,
            }));
        }
        Ok(())
    }
}

fn wording(reminder: &Reminder, due: DateTime<Tz>, is_late: bool, now: DateTime<Utc>) -> String {
    let ago = match usize::try_from((now - due.to_utc()).num_seconds()).unwrap_or_default() {
        seconds @ 0..120 => count(seconds, "second"),
        seconds @ 120..7200 => count(seconds / 60, "minute"),
        seconds @ 7200..172_800 => count(seconds / 3600, "hour"),
        seconds => count(seconds / 86_400, "day"),
    };
    // It may go out as a notification, and a key's start with its name.
    let author = reminder.key.as_ref().map(|key| format!("{key}: ")).unwrap_or_default();
    if is_late {
        format!("{author}Reminder, {ago} late: {}", reminder.message)
    } else if reminder.timer.is_some() {
        format!("{author}{}", reminder.message)
    } else {
        format!("{author}Reminder: {}", reminder.message)
    }
}

fn deliver(runner: &dyn Executor, text: &str, satellite: Option<&str>, is_last_try: bool) -> DeliveryOutcome {
    match catch_panic(|| runner.speak(text, satellite)) {
        Ok(()) => DeliveryOutcome::Spoken,
        // Speech that left unanswered may have been heard, and is never sent twice.
        Err(error) if !is_last_try && error.kind != Kind::Unconfirmed => DeliveryOutcome::Again(error),
        Err(error) => match catch_panic(|| runner.notify(text)) {
            Ok(()) => DeliveryOutcome::Notified(error),
            Err(second) => DeliveryOutcome::Failed(Error {
                message: format!("{error}; and no notification either: {second}"),
                ..error
            }),
        },
    }
}
