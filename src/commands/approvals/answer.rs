//! Answering a request in the owner's terminal.

use std::time::{Duration, Instant};

use clap::Args;
use command::{Command, Context, Effect, ZoneOption};
use kit::{Kind, Result};
use server::approvals::{Request, RequestStore, State};

use super::view::Shown;
use crate::commands::key::require_owner;

/// How long `approve` waits for the result.
const RESULT_TIMEOUT: Duration = Duration::from_secs(9);
const POLL: Duration = Duration::from_millis(10);

/// Approve a request, and show how it went
#[derive(Args)]
pub struct Approve {
    /// Its id
    id: String,
}

/// Deny a request
#[derive(Args)]
pub struct Deny {
    /// Its id
    id: String,
}

fn answer(id: &str, answer: State, context: &Context) -> Result<Request> {
    require_owner(context, "answer a request")?;
    RequestStore::of(&context.env).answer(id.trim(), answer, "the owner in a terminal")
}

impl Command for Approve {
    const NAME: &str = "approvals approve";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        let (mut request, began) = (answer(&self.id, State::Approved, context)?, Instant::now());
        server::daemon::ensure_running(context);
        while request.ending.is_none() && !request.actions.is_empty() && began.elapsed() < RESULT_TIMEOUT {
            std::thread::sleep(POLL);
            request = RequestStore::of(&context.env).get(&request.id)?;
        }
        let failure = match &request.ending {
            Some(ending) => ending.error.clone(),
            None if request.actions.is_empty() => None,
            None => {
                let error = Kind::Unconfirmed.error("it is approved, and has not been seen to end yet");
                Some(error.hint(format!("homeai approvals show {}", request.id)))
            }
        };
        let mut shown = Shown::of(request, ZoneOption::default().for_showing(context));
        shown.failure = failure;
        Ok(shown)
    }
}

impl Command for Deny {
    const NAME: &str = "approvals deny";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        Ok(Shown::of(answer(&self.id, State::Denied, context)?, ZoneOption::default().for_showing(context)))
    }
}
