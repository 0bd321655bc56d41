//! What a person has agreed to.

use std::collections::BTreeSet;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One thing that needs a person's agreement: this call, with these values, doing this to that.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Approval {
    /// What is affected: an entity, a service that cannot be seen into, or something else in words.
    pub subject: String,
    /// The service that is called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// The call's target, if the subject is reached through it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// The call's values as a JSON object, without secrets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// What is done to the subject in the end, such as `unlock`. So a script that was edited is no longer covered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
}

impl Approval {
    /// Agreement to change something, in whatever way.
    pub fn to_change(subject: &str) -> Self {
        Self { subject: subject.to_owned(), ..Self::default() }
    }

    fn covers(&self, needed: &Self) -> bool {
        let call = |it: &Self| (it.subject.clone(), it.service.clone(), it.through.clone(), it.data.clone());
        call(self) == call(needed) && (self.action.is_none() || self.action == needed.action)
    }

    /// Reads the form that format version 1 stored, which is also how an approval is shown.
    fn from_text(text: &str) -> Self {
        let Some((subject, call)) = text.strip_suffix(')').and_then(|text| text.split_once(" (")) else {
            return Self::to_change(text);
        };
        let (names, data) = call.split_at(call.find('{').unwrap_or(call.len()));
        let mut names = names.split_whitespace().map(str::to_owned);
        let data = (!data.is_empty()).then(|| data.to_owned());
        Self { subject: subject.to_owned(), service: names.next(), through: names.next(), data, action: None }
    }
}

/// Such as `lock.front_door (script.turn_on script.let_in)`.
impl fmt::Display for Approval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call: Vec<&str> =
            [&self.service, &self.through, &self.data].into_iter().flatten().map(String::as_str).collect();
        if call.is_empty() { f.write_str(&self.subject) } else { write!(f, "{} ({})", self.subject, call.join(" ")) }
    }
}

/// What a person has agreed to, and until when. It is stored as the list of its approvals.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Grant {
    approvals: BTreeSet<Approval>,
    /// `None` for a job's grant, which lasts as long as the job.
    expires: Option<DateTime<Utc>>,
}

impl Grant {
    /// The same grant, which covers nothing after `time`.
    #[must_use]
    pub fn until(self, time: DateTime<Utc>) -> Self {
        Self { expires: Some(time), ..self }
    }

    /// Whether it has not expired.
    pub fn is_valid_at(&self, now: DateTime<Utc>) -> bool {
        self.expires.is_none_or(|expires| now < expires)
    }

    /// Whether it covers `needed`.
    pub fn covers(&self, needed: &Approval, now: DateTime<Utc>) -> bool {
        self.is_valid_at(now) && self.approvals().any(|given| given.covers(needed))
    }

    /// Whether it holds no approval.
    pub fn is_empty(&self) -> bool {
        self.approvals.is_empty()
    }

    /// Its approvals.
    pub fn approvals(&self) -> impl Iterator<Item = &Approval> {
        self.approvals.iter()
    }

    /// Its approvals as people are shown them.
    pub fn shown(&self) -> Vec<String> {
        self.approvals.iter().map(Approval::to_string).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl Extend<Approval> for Grant {
    fn extend<I: IntoIterator<Item = Approval>>(&mut self, approvals: I) {
        self.approvals.extend(approvals);
    }
}

impl FromIterator<Approval> for Grant {
    fn from_iter<I: IntoIterator<Item = Approval>>(approvals: I) -> Self {
        Self { approvals: approvals.into_iter().collect(), expires: None }
    }
}

/// An approval in a file. The text has no place for an action.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Fields(Approval),
}

impl Serialize for Grant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let write = |approval: &Approval| match approval.action {
            Some(_) => Stored::Fields(approval.clone()),
            None => Stored::Text(approval.to_string()),
        };
        serializer.collect_seq(self.approvals.iter().map(write))
    }
}

impl<'de> Deserialize<'de> for Grant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = |stored| match stored {
            Stored::Text(text) => Approval::from_text(&text),
            Stored::Fields(approval) => approval,
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(read).collect())
    }
}

/// What the owner has approved. It is never read from a file or a request, so a caller cannot bring one along.
#[derive(Debug, Clone, PartialEq)]
pub struct Approved {
    /// What it covers, and until when.
    pub grant: Grant,
    /// Who approved, for the log.
    pub by: String,
}

/// The agreement that a command runs with.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Consent {
    /// There is none.
    #[default]
    None,
    /// `--force`: whatever the command needs when it is first checked. Work that comes later gets a [`Grant`] of that.
    Force,
    /// Only what a person was asked about.
    Granted(Grant),
}

impl Consent {
    /// Whether it covers `needed`.
    pub fn covers(&self, needed: &Approval, now: DateTime<Utc>) -> bool {
        match self {
            Self::None => false,
            Self::Force => true,
            Self::Granted(grant) => grant.covers(needed, now),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn by_script(action: &str) -> Approval {
        let (service, through) = (Some("script.turn_on".into()), Some("script.night".into()));
        Approval { service, through, action: Some(action.into()), ..Approval::to_change("lock.door") }
    }

    #[test]
    fn a_grant_covers_only_its_own_actions_and_only_in_time() {
        let noon = DateTime::from_timestamp(43_200, 0).unwrap();
        let consent = Consent::Granted(Grant::from_iter([by_script("lock")]).until(noon));
        assert!(consent.covers(&by_script("lock"), DateTime::UNIX_EPOCH));
        assert!(!consent.covers(&by_script("unlock"), DateTime::UNIX_EPOCH));
        assert!(!consent.covers(&by_script("lock"), noon));
    }

    #[test]
    fn the_texts_of_format_version_1_keep_their_meaning() {
        let texts = [
            "climate.a (climate.set_temperature {\"name\":\"a (b)\"})",
            "light.a",
            "lock.door (script.turn_on script.night)",
        ];
        let grant: Grant = serde_json::from_value(json!(texts)).unwrap();
        assert_eq!(grant.shown(), texts);
        assert_eq!(serde_json::from_value::<Grant>(json!(grant)).unwrap(), grant);
        assert!(Consent::Granted(grant).covers(&by_script("lock"), DateTime::UNIX_EPOCH));
    }
}
