//! The mirror, as the daemon and its commands hold it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use chrono::{DateTime, Utc};
use kit::Error;
use kit::clock::Clock;
use kit::secret::Secret;
use net::Endpoint;
use serde::{Deserialize, Serialize};

use super::connection::SharedConnection;
use super::link::MirrorLink;
use crate::Facts;
use crate::facts::session::Session;

/// A live copy of the house that the daemon's settings name.
#[derive(Default)]
pub struct Mirror {
    phase: Mutex<Phase>,
    /// Set when a command has logged in by itself, so that the mirror may try again after a refused login.
    pub(super) has_login_worked: AtomicBool,
}

#[derive(Clone, Default)]
pub(super) enum Phase {
    #[default]
    Starting,
    Live(Live),
    Down(Error),
}

/// A mirror that is built, and the house that it is of.
#[derive(Clone)]
pub(super) struct Live {
    pub connection: SharedConnection,
    pub endpoint: Endpoint,
    pub token: Secret,
    pub since: DateTime<Utc>,
}

/// How the mirror is doing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MirrorStatus {
    /// Whether it is connected and built.
    pub connected: bool,
    /// Why it is not.
    pub problem: Option<String>,
    /// The address of the house.
    pub url: Option<String>,
    /// How many entities it holds.
    pub entities: usize,
    /// When it was last built from scratch.
    pub built: Option<DateTime<Utc>>,
    /// When the server was last heard.
    pub heard: Option<DateTime<Utc>>,
}

impl Mirror {
    /// How it is doing.
    pub fn status(&self) -> MirrorStatus {
        let phase = self.phase().clone();
        match phase {
            Phase::Starting => MirrorStatus { problem: Some("it is connecting".into()), ..MirrorStatus::default() },
            Phase::Down(error) => MirrorStatus { problem: Some(error.message), ..MirrorStatus::default() },
            Phase::Live(live) => {
                let connection = live.connection.lock();
                MirrorStatus {
                    connected: true,
                    problem: None,
                    url: Some(live.endpoint.url.to_string()),
                    entities: connection.replica.snapshot.states.len(),
                    built: Some(live.since),
                    heard: Some(connection.heard),
                }
            }
        }
    }

    /// A session on the mirror; `None` unless that is live, and is of this house as this token sees it.
    pub(crate) fn session(&self, endpoint: &Endpoint, token: &Secret, clock: Clock) -> Option<Session> {
        let connection = match &*self.phase() {
            Phase::Live(live) if live.endpoint == *endpoint && live.token == *token => live.connection.clone(),
            _ => return None,
        };
        let (link, facts) = MirrorLink::open(connection, endpoint).ok()?;
        Some(Session::new(Box::new(link), Facts { clock, ..facts }, endpoint, token))
    }

    /// Says that a command has logged in by itself.
    pub(crate) fn note_login(&self) {
        self.has_login_worked.store(true, Ordering::Relaxed);
    }

    pub(super) fn phase(&self) -> MutexGuard<'_, Phase> {
        self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
