//! A reminder, and what each attempt to deliver it makes of it.

use chrono::{DateTime, FixedOffset, NaiveDateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use kit::{Error, Kind, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::entries::StoredEntry;
use crate::is_in_range;
use crate::recurrence::Recurrence;
use language::times::at_wall_time;

/// How long a spoken reminder stays in the file.
const KEPT: TimeDelta = TimeDelta::hours(24);
/// For how long a failed delivery is tried again.
const RETRIED_FOR: TimeDelta = TimeDelta::minutes(10);
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(1);

/// One entry of `reminders.json`. Another program need give only `message` and `due_at`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reminder {
    #[serde(default, skip_serializing_if = "Value::is_null")]
    id: Value,
    /// What to say.
    #[serde(alias = "text")]
    pub message: String,
    /// The key that set it.
    #[serde(default, rename = "by_key", skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// When it is next due: RFC 3339, or a wall time without an offset.
    #[serde(alias = "due", alias = "at")]
    due_at: String,
    /// The zone of its wall times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tz: Option<Tz>,
    /// When it comes again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Recurrence>,
    /// The voice satellite at which it was set, and which is to say it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub satellite: Option<String>,
    /// For a timer, its label, which may be empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timer: Option<String>,
    /// Whether it has been delivered and does not come again.
    #[serde(default)]
    pub fired: bool,
    /// When it was last delivered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fired_at: Option<String>,
    /// Whether that was after its time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// Why it could not be spoken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Whether every route has failed, and trying has ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    retry: Option<Retry>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Retry {
    since: DateTime<Utc>,
    at: DateTime<Utc>,
}

impl StoredEntry for Reminder {
    const LIST: &'static str = "reminders";
}

/// How an attempt to deliver ended.
#[derive(Debug)]
pub(crate) enum DeliveryOutcome {
    Spoken,
    /// Speech failed, and is worth another try.
    Again(Error),
    /// Speech failed, and a notification went out in its place.
    Notified(Error),
    /// Both failed.
    Failed(Error),
}

impl DeliveryOutcome {
    /// Whether the owner may have heard or seen the reminder.
    pub fn may_have_arrived(&self) -> bool {
        match self {
            Self::Spoken | Self::Notified(_) => true,
            Self::Failed(error) => error.kind == Kind::Unconfirmed,
            Self::Again(_) => false,
        }
    }
}

impl Reminder {
    /// A new reminder, first due at `due`.
    pub fn new(message: &str, due: DateTime<Tz>, repeat: Option<Recurrence>) -> Self {
        let (id, tz) = (crate::new_id().into(), Some(due.timezone()));
        Self { id, message: message.trim().to_owned(), due_at: written(due), tz, repeat, ..Self::default() }
    }

    /// Its id. If another program wrote the reminder without one, the id is derived from its text.
    pub fn id(&self) -> String {
        match &self.id {
            Value::String(id) => id.clone(),
            Value::Null => format!("{:08x}", crate::hash_of((&self.message, &self.due_at)) as u32),
            other => other.to_string(),
        }
    }

    /// Stores the id, because it may be derived from text that is about to change.
    fn keep_id(&mut self) {
        if self.id.is_null() {
            self.id = self.id().into();
        }
    }

    /// What its text in the file is sure to hold.
    pub(crate) fn search_text(&self) -> &str {
        self.id.as_str().unwrap_or_default()
    }

    /// What tells this occurrence from any other, even from a copy with the same id.
    pub(crate) fn occurrence(&self) -> u64 {
        crate::hash_of((self.id(), &self.message, &self.due_at))
    }

    /// Whether it names no zone although it needs one.
    pub fn needs_zone(&self) -> bool {
        self.tz.is_none() && (self.repeat.is_some() || self.due_at.parse::<DateTime<FixedOffset>>().is_err())
    }

    /// When it is due. `zone` serves if it names none of its own.
    pub fn due(&self, zone: Tz) -> Result<DateTime<Tz>> {
        self.read_time(&self.due_at, zone).ok_or_else(|| {
            Kind::Failed.error(format!("reminder {}: due_at {:?} is no RFC 3339 time", self.id(), self.due_at))
        })
    }

    /// When it was last delivered.
    pub fn delivered(&self, zone: Tz) -> Option<DateTime<Tz>> {
        self.read_time(self.fired_at.as_ref()?, zone)
    }

    fn read_time(&self, text: &str, zone: Tz) -> Option<DateTime<Tz>> {
        let (zone, text) = (self.tz.unwrap_or(zone), text.trim().replacen(' ', "T", 1));
        let wall = || {
            text.parse()
                .or_else(|_| NaiveDateTime::parse_from_str(&text, "%FT%R"))
                .ok()
                .filter(is_in_range)
                .map(|wall| at_wall_time(zone, wall))
        };
        text.parse::<DateTime<FixedOffset>>()
            .ok()
            .filter(is_in_range)
            .map(|time| time.with_timezone(&zone))
            .or_else(wall)
    }

    /// Whether it is still to be delivered, now or at a later occurrence.
    pub fn is_pending(&self) -> bool {
        !self.fired && (!self.failed || self.repeat.is_some())
    }

    /// When the engine next has to look at it: to deliver it, to try again, or to clear it away.
    pub(crate) fn wake(&self, zone: Tz) -> Result<Option<DateTime<Utc>>> {
        let due = self.due(zone)?;
        Ok(match self.retry {
            _ if self.fired => Some(self.delivered(zone).unwrap_or(due).to_utc() + KEPT),
            _ if !self.is_pending() => None,
            Some(retry) => Some(retry.at.max(due.to_utc())),
            None => Some(due.to_utc()),
        })
    }

    /// Whether speech has been failing for so long that a notification has to do.
    pub(crate) fn is_last_try(&self, now: DateTime<Utc>) -> bool {
        self.retry.is_some_and(|retry| now - retry.since >= RETRIED_FOR)
    }

    /// Whether this is a second or later attempt.
    pub fn is_retried(&self) -> bool {
        self.retry.is_some()
    }

    /// Puts it off until `until`, also if it has been spoken. A repeat keeps its later times.
    pub fn snooze(&mut self, until: DateTime<Tz>) {
        self.keep_id();
        (self.due_at, self.fired, self.failed, self.late, self.retry, self.error) =
            (written(until), false, false, false, None, None);
    }

    /// Records an attempt that ended at `now`.
    pub(crate) fn record(&mut self, attempt: &DeliveryOutcome, is_late: bool, now: DateTime<Utc>, zone: Tz) {
        let zone = self.tz.unwrap_or(zone);
        self.keep_id();
        let (error, is_delivered) = match attempt {
            DeliveryOutcome::Spoken => (None, true),
            DeliveryOutcome::Notified(error) => (Some(error), true),
            DeliveryOutcome::Failed(error) => (Some(error), false),
            DeliveryOutcome::Again(error) => {
                // The pause equals the time since the first failure, so it doubles with each try.
                let since = self.retry.map_or(now, |retry| retry.since);
                let pause = (now - since).clamp(TimeDelta::seconds(1), LONGEST_PAUSE);
                (self.retry, self.error) = (Some(Retry { since, at: now + pause }), Some(error.message.clone()));
                return;
            }
        };
        (self.retry, self.error, self.failed) = (None, error.map(|error| error.message.clone()), !is_delivered);
        if is_delivered {
            (self.fired_at, self.late) = (Some(written(now.with_timezone(&zone))), is_late);
        }
        // If the clock has just been set back, the same occurrence must not come again.
        let after = self.due(zone).map_or(now, |due| now.max(due.to_utc()));
        match self.repeat.as_ref().and_then(|repeat| repeat.next_after(after, zone)) {
            Some(next) => self.due_at = written(next.with_timezone(&zone)),
            None => (self.fired, self.repeat) = (is_delivered, None),
        }
    }
}

fn written(time: DateTime<Tz>) -> String {
    time.trunc_subsecs(3).to_rfc3339()
}
