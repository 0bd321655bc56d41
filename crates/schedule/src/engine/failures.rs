//! Telling the owner what has failed.

use chrono::{DateTime, TimeDelta, Utc};
use kit::Result;

use super::finished::WorkerReport;
use super::runner::catch_panic;
use super::state::Engine;
use crate::failure::FailureLog;

/// How long a failure waits for the jobs that are still running, so that those that fail together make one alert.
const GATHERING: TimeDelta = TimeDelta::seconds(3);
const PAUSE_AFTER_TROUBLE: TimeDelta = TimeDelta::minutes(1);

impl Engine {
    pub(super) fn save_failures(&mut self) -> Result<()> {
        if !self.unsaved_failures.is_empty() {
            FailureLog::in_folder(&self.data).add(&self.unsaved_failures)?;
            self.unsaved_failures.clear();
        }
        Ok(())
    }

    pub(super) fn start_alert(&mut self, now: DateTime<Utc>) -> Result<()> {
        if self.is_alerting || self.alerts_paused_until.is_some_and(|until| now < until) {
            return Ok(());
        }
        self.failures.refresh(|failure| Ok(failure.notify_at))?;
        let is_working = self.running + self.speaking > 0 || self.has_backlog();
        let delay = if is_working { GATHERING } else { TimeDelta::zero() };
        if self.failures.earliest().is_some_and(|due| due + delay <= now) {
            let failures = FailureLog::in_folder(&self.data);
            (self.is_alerting, self.alerts_paused_until) = (true, Some(now + PAUSE_AFTER_TROUBLE));
            self.spawn(move |runner| {
                WorkerReport::Alert(failures.notify(now, |text| catch_panic(|| runner.alert(text))))
            });
        }
        Ok(())
    }

    pub(super) fn end_alert(&mut self, outcome: Result<bool>) {
        self.is_alerting = false;
        if outcome.is_ok() {
            self.alerts_paused_until = None;
        }
        self.report_trouble(outcome.map(drop));
    }
}
