//! Who asked for a write, as the action log records it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::caller::Caller;

/// What is recorded of a [`Caller`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Requester {
    is_agent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<String>,
}

impl Requester {
    /// The key whose limits hold.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The agent that acts.
    pub fn agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    /// Whether it may undo a write of `author`. The owner may undo any, and a job or an agent only its own.
    pub fn may_undo(&self, author: Option<&Self>) -> bool {
        if self.job.is_none() && !self.is_agent {
            return true;
        }
        author.is_some_and(|author| {
            (author.is_agent, &author.agent, &author.job) == (self.is_agent, &self.agent, &self.job)
        })
    }
}

impl From<&Caller> for Requester {
    fn from(caller: &Caller) -> Self {
        let names = [caller.agent(), caller.key(), caller.model(), caller.job()];
        let [agent, key, model, job] = names.map(|name| name.map(str::to_owned));
        Self { is_agent: caller.is_agent(), agent, key, model, job }
    }
}

/// Such as `owner`, `agent kids` or `job 3f2a of agent kids`.
impl fmt::Display for Requester {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(job) = &self.job {
            write!(f, "job {job} of ")?;
        }
        match (&self.agent, self.is_agent) {
            (Some(agent), _) => write!(f, "agent {agent}"),
            (None, true) => f.write_str("an agent"),
            (None, false) => f.write_str("owner"),
        }
    }
}
