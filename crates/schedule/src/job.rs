//! A scheduled job, and which of its occurrences are to run.

use std::collections::BTreeMap;

use access::{Caller, Grant};
use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::entries::{Entries, StoredEntry, misspelt};
use crate::history::RunStatus;
use crate::recurrence::Recurrence;

/// How late a job may still start. It covers a `tick` from cron, and a reboot.
pub const GRACE: TimeDelta = TimeDelta::minutes(2);

/// For how long a run that sent nothing is tried again. It covers a restart of Home Assistant.
pub const RETRIED_FOR: TimeDelta = TimeDelta::minutes(10);
const LONGEST_PAUSE: TimeDelta = TimeDelta::seconds(15);

/// The key of the time until which all jobs are held off.
pub const PAUSED_UNTIL: &str = "paused_until";

/// One entry of `jobs.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Its id.
    pub id: String,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// When it runs.
    pub when: Recurrence,
    /// The zone of its wall times.
    pub tz: Tz,
    /// What it runs: a tool's name and its arguments.
    pub command: Vec<String>,
    /// The critical things that a person agreed to when it was added.
    #[serde(default, skip_serializing_if = "Grant::is_empty")]
    pub confirmed: Grant,
    /// Who added it. Their limits hold whenever it runs.
    #[serde(default, skip_serializing_if = "Caller::is_owner")]
    pub caller: Caller,
    /// Where its output goes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub announce: Option<Announce>,
    /// Whether it is switched off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
    /// Whether it goes once it has run well.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub delete_after_run: bool,
    /// Until when it is held off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused_until: Option<DateTime<Utc>>,
    /// Occurrences up to here have been dealt with. It moves on before a run starts, so none runs twice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<DateTime<Utc>>,
    /// How its last occurrence ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last: Option<RunStatus>,
    /// The progress of a fade, which takes a step at each occurrence in place of `command`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fade: Option<Fade>,
    /// The run that is to be tried again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry: Option<Retry>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// A run that failed before its write was sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    /// When the run was due.
    pub due: DateTime<Utc>,
    /// Since when the job has been failing in this way.
    pub since: DateTime<Utc>,
    /// When to try again.
    pub at: DateTime<Utc>,
    /// Where to go on.
    pub from: Checkpoint,
}

/// The point in a run from which nothing has been sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// When the write was first meant to be sent. Whatever has been asked for since then takes precedence.
    pub time: DateTime<Utc>,
    /// The steps of a routine that are done, as they are shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps_done: Vec<String>,
}

impl Retry {
    /// The next try after a failure at `now`; `None` once the job has been failing for too long.
    pub(crate) fn after(job: &Job, due: DateTime<Utc>, from: Checkpoint, now: DateTime<Utc>) -> Option<Self> {
        let since = job.retry.as_ref().map_or(now, |retry| retry.since);
        // The pause equals the time since the first failure, so it doubles with each try.
        let at = now + (now - since).clamp(TimeDelta::seconds(1), LONGEST_PAUSE);
        (now - since < RETRIED_FOR).then_some(Self { due, since, at, from })
    }
}

/// Where a job's output goes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Announce {
    /// It is spoken.
    Speech,
    /// To the configured notify route.
    Notify,
    /// To this notify service or entity.
    To(String),
    /// To an address in one of the assistant's channels.
    #[serde(untagged)]
    Channel(ChannelAddress),
}

/// An address in one of the assistant's channels. It is stored as `{CHANNEL: ADDRESS}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct ChannelAddress {
    /// The channel's name.
    pub channel: String,
    /// A person or a group there.
    pub address: String,
}

impl TryFrom<BTreeMap<String, String>> for ChannelAddress {
    type Error = &'static str;

    fn try_from(mut fields: BTreeMap<String, String>) -> Result<Self, Self::Error> {
        match fields.pop_first() {
            Some((channel, address)) if fields.is_empty() => Ok(Self { channel, address }),
            _ => Err("expected one channel with its address"),
        }
    }
}

impl From<ChannelAddress> for BTreeMap<String, String> {
    fn from(to: ChannelAddress) -> Self {
        Self::from([(to.channel, to.address)])
    }
}

/// Lights on their way to a brightness.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fade {
    /// When it began.
    pub start: DateTime<Utc>,
    /// When it arrives.
    pub end: DateTime<Utc>,
    /// The brightness to arrive at, from 0 to 255.
    pub to: u8,
    /// The lights that are still following it.
    pub lights: BTreeMap<String, FadingLight>,
}

/// One light in a [`Fade`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FadingLight {
    /// Its brightness at the start.
    pub from: u8,
    /// Its brightness before and after our last step. A step may be lost, so neither value shows a change by hand.
    pub ours: [u8; 2],
    /// Its colour at the start.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub colour: Value,
}

impl Fade {
    /// The brightness at `now` of a light that began at `from`.
    pub fn level(&self, from: u8, now: DateTime<Utc>) -> u8 {
        if now >= self.end {
            return self.to;
        }
        let done = ((now - self.start).as_seconds_f64() / (self.end - self.start).as_seconds_f64()).max(0.0);
        // Zero is off, which is for the end alone.
        (f64::from(from) + (f64::from(self.to) - f64::from(from)) * done).round().max(1.0) as u8
    }
}

impl StoredEntry for Job {
    const LIST: &'static str = "jobs";

    fn fault(&self) -> Option<String> {
        if self.others.get("enabled") == Some(&Value::Bool(false)) {
            return Some("there is no `enabled`; write `\"disabled\": true`".into());
        }
        misspelt(self.others.keys(), &["name", "announce", "disabled", "delete_after_run", PAUSED_UNTIL, "confirmed"])
    }
}

/// What is to be done about a job now.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Due {
    /// The first and the last of the occurrences that are too long ago.
    pub missed: Option<(DateTime<Utc>, DateTime<Utc>)>,
    /// The occurrence to run.
    pub run: Option<DateTime<Utc>>,
}

impl Job {
    /// A new job, with no occurrence before `now`.
    pub fn new(when: Recurrence, command: Vec<String>, now: DateTime<Tz>) -> Self {
        let (name, confirmed, caller, announce, disabled, delete_after_run, paused_until, last, fade, others) =
            Default::default();
        let (id, tz, after) = (crate::new_id(), now.timezone(), Some(now.to_utc()));
        Self {
            id,
            name,
            when,
            tz,
            command,
            confirmed,
            caller,
            announce,
            disabled,
            delete_after_run,
            paused_until,
            after,
            last,
            fade,
            retry: None,
            others,
        }
    }

    /// Its first occurrence that has not been dealt with, which may be past.
    pub fn next(&self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        self.when.next_after(self.dealt_with(now), self.tz).filter(|_| !self.disabled)
    }

    /// When it next runs, be that an occurrence or another try.
    pub fn wake(&self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let retry = self.retry.as_ref().filter(|_| !self.disabled).map(|retry| retry.at);
        self.next(now).into_iter().chain(retry).min()
    }

    fn dealt_with(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        match (self.after, &self.when) {
            (None, Recurrence::Once { .. }) => DateTime::UNIX_EPOCH,
            (None, _) => now - GRACE,
            (Some(after), Recurrence::Once { .. }) => after,
            // The clock was far ahead and has been corrected. Waiting for the stored time would hold the job up until then.
            (Some(after), _) if after > now + TimeDelta::days(1) => now - GRACE,
            (Some(after), _) => after,
        }
    }

    /// Until when it is held off, by its own pause or by that of all jobs.
    pub fn pause(&self, entries: &Entries<Self>) -> Option<DateTime<Utc>> {
        self.paused_until.max(entries.head(PAUSED_UNTIL))
    }

    /// Takes all occurrences up to `now`. Only the latest can run, and only if it was in time when it was `noticed`.
    pub(crate) fn take_due(&mut self, now: DateTime<Utc>, noticed: DateTime<Utc>) -> Due {
        let from = self.dealt_with(now);
        let Some((first, last)) = self.next(now).zip(self.when.last_until(from, now, self.tz)) else {
            return Due::default();
        };
        self.after = Some(now);
        if noticed - last > GRACE {
            return Due { missed: Some((first, last)), run: None };
        }
        let before = self.when.last_until(from, last - TimeDelta::nanoseconds(1), self.tz);
        Due { missed: before.map(|before| (first, before)), run: Some(last) }
    }
}
