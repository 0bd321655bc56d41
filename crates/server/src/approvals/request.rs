//! One request to the owner.

use std::time::Duration;

use access::Caller;
use chrono::{DateTime, Utc};
use hass::phones::PhoneUser;
use kit::secret::Secret;
use kit::{Error, Result};
use serde::{Deserialize, Serialize};

/// Where a request stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It can be answered.
    Pending,
    /// The owner has said yes.
    Approved,
    /// The owner has said no.
    Denied,
    /// Nobody answered in time.
    Expired,
}

/// What an agent has asked for, and what became of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// Its id, which is no secret.
    pub id: String,
    /// Where it stands.
    pub state: State,
    /// Who asks. The command runs with these rights.
    pub caller: Caller,
    /// The command line, without secrets. It is the caller's own text, so no phone is shown it.
    pub command: String,
    /// What would be done, in our words. There is nothing for a test.
    pub actions: Vec<String>,
    /// When it was made.
    pub created: DateTime<Utc>,
    /// Until when it can be answered.
    pub expires: DateTime<Utc>,
    /// The phones with the Companion app that are asked.
    pub phones: Vec<String>,
    /// The routes that it has gone out by; `None` until the daemon has tried them.
    pub sent_to: Option<Vec<String>>,
    /// Why it could not go out by the other routes.
    pub problems: Vec<String>,
    /// Who answered.
    pub answered_by: Option<String>,
    /// When they did.
    pub answered: Option<DateTime<Utc>>,
    /// How the command ended.
    pub ending: Option<Ending>,
    /// Whether somebody has begun to carry it out. It is stored first, so that nothing is done twice.
    pub(super) is_taken: bool,
    /// The hash of the plan that the owner was asked about.
    pub(super) fingerprint: String,
    pub(super) buttons: Vec<Button>,
}

/// How an approved command ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ending {
    /// What it printed, unless that is private.
    pub output: String,
    /// Its failure.
    pub error: Option<Error>,
}

/// A button on one route's notification.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Button {
    /// The hash of the secret that it sends.
    digest: String,
    pub answer: State,
    /// The phone's notify service, or `ntfy`.
    route: String,
    /// Who has to press it. An answer from ntfy names no sender.
    user: Option<PhoneUser>,
}

impl Button {
    /// A button, and the secret that it sends.
    pub fn new(answer: State, route: &str, user: Option<&PhoneUser>) -> Result<(Self, Secret)> {
        let secret = Secret::new(&format!("HOMEAI_{}", Secret::random(16)?.expose().to_uppercase()));
        Ok((Self { digest: secret.digest(), answer, route: route.to_owned(), user: user.cloned() }, secret))
    }

    /// Whether it was this button that sent `secret`, from its own user.
    pub fn has_sent(&self, secret: &Secret, user_id: Option<&str>) -> bool {
        secret.has_digest(&self.digest) && self.user.as_ref().map(|user| user.id.as_str()) == user_id
    }

    /// Who has pressed it, for the log.
    pub fn presser(&self) -> String {
        self.user.as_ref().map_or_else(|| self.route.clone(), |user| format!("{} on {}", user.name, self.route))
    }
}

impl Request {
    /// A request that does nothing, and that goes to `phones`.
    pub fn new(caller: Caller, phones: Vec<String>, now: DateTime<Utc>, lifetime: Duration) -> Result<Self> {
        Ok(Self {
            id: Secret::random(4)?.expose().to_owned(),
            state: State::Pending,
            caller,
            command: String::new(),
            actions: Vec::new(),
            created: now,
            expires: now + lifetime,
            phones,
            sent_to: None,
            problems: Vec::new(),
            answered_by: None,
            answered: None,
            ending: None,
            is_taken: false,
            fingerprint: String::new(),
            buttons: Vec::new(),
        })
    }

    /// Who asks, in our words. The name of an agent without a key is its own claim, so it is used only if it is plain.
    pub fn asker(&self) -> String {
        let name = self.caller.agent().and_then(|name| kit::keys::parse_name(name).ok());
        let who = match (self.caller.keys(), name) {
            ([], Some(name)) => format!("the agent {name}"),
            ([], None) if self.caller.is_agent() => "an agent".into(),
            ([], None) if self.actions.is_empty() => "the owner".into(),
            ([], None) => "a routine that an agent saved".into(),
            (keys, _) => format!("the key {}", keys.join(" with ")),
        };
        if self.caller.job().is_some() { format!("a job of {who}") } else { who }
    }

    /// Whether it was made by the same key as `caller` or, if there is none, under the same agent's name.
    pub fn is_from(&self, caller: &Caller) -> bool {
        match caller.keys() {
            [] => self.caller.agent() == caller.agent() && self.caller.is_agent() == caller.is_agent(),
            keys => keys.iter().any(|key| self.caller.keys().contains(key)),
        }
    }

    /// Whether routes are set up, and it could go out by none of them.
    pub fn has_reached_nobody(&self) -> bool {
        self.sent_to.as_ref().is_some_and(Vec::is_empty) && !self.problems.is_empty()
    }

    /// Until when an approval can be used. It lasts as long as the request could be answered.
    pub(super) fn usable_until(&self) -> DateTime<Utc> {
        self.answered.unwrap_or(self.created) + (self.expires - self.created)
    }
}
