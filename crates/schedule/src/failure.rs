//! Failures of work that nobody was watching. Each is sent to the owner, and stays listed until it is dismissed.

use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use kit::text::count;
use kit::{Kind, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::entries::{EntryFile, StoredEntry};

/// The owner hears of one job at most once in this time.
const QUIET_PERIOD: TimeDelta = TimeDelta::hours(6);
/// How long other processes leave a notification to the one that is sending it.
const SENDING_TIME: TimeDelta = TimeDelta::minutes(1);
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(5);
/// A refused token is not tried again soon, because each try counts towards a ban.
const PAUSE_AFTER_REFUSAL: TimeDelta = TimeDelta::hours(1);
/// How many failures one notification spells out.
const MOST_NAMED: usize = 5;
/// How many failures are kept. The oldest make room.
const MOST_KEPT: usize = 1000;
/// How much of a name or a reason is kept, in characters.
const LONGEST_TEXT: usize = 300;

/// What failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureSource {
    /// A scheduled job.
    Job,
    /// A detached routine.
    Routine,
    /// A reminder.
    Reminder,
}

/// One entry of `failures.json`: all the failures of one job, routine or reminder since it was last dismissed.
/// Any caller may be shown it, so it holds no memory, no secret and no reminder's text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What failed.
    pub kind: FailureSource,
    /// The id of the job or reminder, or the routine's file name without its ending.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// Why it failed the last time.
    pub reason: String,
    /// When it failed the last time.
    pub time: DateTime<Utc>,
    /// How often it has failed.
    pub count: usize,
    /// When the owner was last notified.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notified_at: Option<DateTime<Utc>>,
    /// When to try to notify the owner, if a notification is still owed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notify_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl StoredEntry for Failure {
    const LIST: &'static str = "failures";
}

impl Failure {
    /// A failure that has just happened.
    pub fn new(kind: FailureSource, id: &str, name: &str, reason: &str, now: DateTime<Utc>) -> Self {
        let short = |text: &str| kit::text::printable(text).chars().take(LONGEST_TEXT).collect();
        Self {
            kind,
            id: id.to_owned(),
            name: short(name),
            reason: short(reason),
            time: now,
            count: 1,
            notified_at: None,
            notify_at: Some(now),
            others: Map::new(),
        }
    }

    /// What failed and why, in one line.
    pub fn sentence(&self) -> String {
        let subject = match self.kind {
            FailureSource::Job => format!("The job \"{}\"", self.name),
            FailureSource::Routine => format!("The routine \"{}\"", self.name),
            FailureSource::Reminder => format!("The reminder {}", self.id),
        };
        let times = if self.count > 1 { format!(" {} times", self.count) } else { String::new() };
        format!("{subject} failed{times}: {}", self.reason)
    }

    fn is_about(&self, other: &Self) -> bool {
        self.kind == other.kind && self.id == other.id
    }

    /// Takes in a later failure of the same thing.
    fn merge(&mut self, later: &Self) {
        (self.name, self.reason, self.time) = (later.name.clone(), later.reason.clone(), later.time);
        self.count += later.count;
        if self.notify_at.is_none() && self.notified_at.is_none_or(|at| later.time - at >= QUIET_PERIOD) {
            self.notify_at = Some(later.time);
        }
    }
}

/// The file `failures.json`.
pub struct FailureLog(EntryFile<Failure>);

impl FailureLog {
    /// The failures of a data folder.
    pub fn in_folder(data: &Path) -> Self {
        Self(EntryFile::in_folder(data))
    }

    /// Those that have not been dismissed, the latest first.
    pub fn list(&self) -> Result<Vec<Failure>> {
        let mut all: Vec<_> = self.0.read()?.all().0.into_iter().map(|(_, failure)| failure).collect();
        all.sort_by_key(|failure| std::cmp::Reverse(failure.time));
        Ok(all)
    }

    /// Records failures.
    pub fn add(&self, failures: &[Failure]) -> Result<()> {
        self.0.update(|entries| {
            for failure in failures {
                match entries.search(&failure.id, |known| known.is_about(failure)).pop() {
                    Some((at, mut known)) => {
                        known.merge(failure);
                        entries.put(at, &known)?;
                    }
                    None => entries.push(failure)?,
                }
            }
            let surplus = entries.texts().count().saturating_sub(MOST_KEPT);
            entries.remove(&Vec::from_iter(0..surplus));
            Ok(())
        })
    }

    /// Removes those that pass `test`, and returns them.
    pub fn dismiss(&self, test: impl Fn(&Failure) -> bool) -> Result<Vec<Failure>> {
        self.0.update(|entries| {
            let (places, dismissed): (Vec<_>, Vec<_>) = entries.search("", test).into_iter().unzip();
            entries.remove(&places);
            Ok(dismissed)
        })
    }

    /// Has `send` deliver one notification for all that the owner is due to hear of, and returns whether that worked.
    /// An error from `send` means that nothing was sent, so it is tried again later.
    pub fn notify(&self, now: DateTime<Utc>, send: impl FnOnce(&str) -> Result<()>) -> Result<bool> {
        let is_due = |failure: &Failure| failure.notify_at.is_some_and(|at| at <= now);
        let due = self.change(is_due, |failure| failure.notify_at = Some(now + SENDING_TIME))?;
        if due.is_empty() {
            return Ok(true);
        }
        let outcome = send(&notification(&due));
        let was_due = |failure: &Failure| due.iter().any(|other| other.is_about(failure));
        self.change(was_due, |failure| match &outcome {
            Ok(()) => (failure.notified_at, failure.notify_at) = (Some(now), None),
            Err(error) if error.kind == Kind::Blocked => {
                failure.notify_at = Some(now + PAUSE_AFTER_REFUSAL);
            }
            Err(_) => {
                let pause = ((now - failure.time) / 4).clamp(TimeDelta::seconds(2), LONGEST_PAUSE);
                failure.notify_at = Some(now + pause);
            }
        })?;
        Ok(outcome.is_ok())
    }

    fn change(&self, test: impl Fn(&Failure) -> bool, change: impl Fn(&mut Failure)) -> Result<Vec<Failure>> {
        self.0.update(|entries| {
            let mut changed = Vec::new();
            for (at, mut failure) in entries.search("", test) {
                change(&mut failure);
                entries.put(at, &failure)?;
                changed.push(failure);
            }
            Ok(changed)
        })
    }
}

fn notification(failures: &[Failure]) -> String {
    let mut lines: Vec<_> = failures.iter().take(MOST_NAMED).map(Failure::sentence).collect();
    if failures.len() > MOST_NAMED {
        lines.push(format!("`schedule-ctl failures` lists {}.", count(failures.len() - MOST_NAMED, "more failure")));
    }
    lines.join("\n")
}
