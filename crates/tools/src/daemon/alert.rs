//! Telling the owner of work that failed with nobody watching.

use std::collections::BTreeMap;

use chrono::Utc;
use hass::speech::{self, Speech};
use hass::write::Acted;
use kit::env::Env;
use kit::{Caller, Error, Kind, Result};
use schedule::failure::{Failure, Failures};

use super::Worker;
use crate::Context;

const TITLE: &str = "homeai: something failed";

/// Sends `text` by the route for notifications, and leaves it in Home Assistant itself if that fails.
/// An error means that nothing was sent.
pub(super) fn send(env: &Env, text: &str) -> Result<()> {
    let mut context = Worker(Caller::restored(env, &BTreeMap::new())).context_for_message("alert");
    let routed = context.settings().and_then(Speech::load);
    let routed = routed.and_then(|route| context.act(|facts| route.notify(facts, text, Some(TITLE), None)));
    let Some(error) = failure_of(routed) else { return Ok(()) };
    if context.house()?.is_token_refused() {
        return Err(Error { kind: Kind::Blocked, ..error });
    }
    if error.kind == Kind::Unreachable {
        return Err(error);
    }
    failure_of(context.act(|_| Ok(speech::persistent(text, Some(TITLE))))).map_or(Ok(()), Err)
}

/// A message that left unanswered may have arrived, so it counts as sent.
fn failure_of(acted: Result<Acted>) -> Option<Error> {
    acted.map_or_else(Some, |acted| acted.failure().filter(|error| error.kind != Kind::Unconfirmed))
}

impl Context {
    /// Records a failure outside the daemon, and tells the owner. If that has to wait, it is left to the daemon.
    pub(crate) fn report_failure(&mut self, failure: Failure) {
        let (failures, text) = (Failures::in_folder(&self.env.data_dir()), failure.sentence());
        if failures.add(&[failure]).is_err() {
            // A failure that cannot be stored gets this one try.
            self.notes.extend(send(&self.env, &text).err().map(|error| error.message));
        } else if failures.notify(Utc::now(), |text| send(&self.env, text)) != Ok(true) {
            self.ensure_daemon();
        }
    }

    /// Whether the errors of the commands so far may hold what not every reader may see.
    pub(crate) fn has_private_output(&self) -> bool {
        let is_beyond_home = self.topics.iter().any(|topic| *topic != modes::Category::Home);
        self.has_recalled || !self.skills_run.is_empty() || is_beyond_home
    }
}
