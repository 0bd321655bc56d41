//! Running a command that may need the owner: asking, and waiting for the answer.

use std::fs::File;
use std::time::{Duration, Instant};

use access::Consent;
use command::approval::ApprovalSettings;
use command::{Context, Invocation, Metadata, Response};
use hass::write::Wait;
use kit::text::{roughly, some_of};
use kit::{Cause, Error, Kind, Result};

use super::carry_out::{carry_out, draft};
use super::request::{Request, State};
use super::store::{RequestStore, StoredCommand};
use crate::daemon::ensure_running;

/// Agent runtimes stop waiting at 10 s, and an approved write is still to be watched.
const USUAL_WAIT: Duration = Duration::from_secs(6);
/// However short the wait, the caller learns whether a phone was reached, if the daemon can tell within this time.
const DELIVERY_WAIT: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(10);

/// How long a command waits for the owner.
#[derive(Clone, Copy)]
pub enum Patience {
    /// As long as its `--timeout` says.
    AsAsked,
    /// Until the request expires, as nobody waits for the command.
    UntilExpiry,
}

/// Runs a command as it was typed. If it opens something that its caller may not confirm, the owner is asked.
pub fn run(invocation: &Invocation, context: &mut Context) -> Response {
    with_approval(invocation, Patience::AsAsked, context, |context| invocation.run(context))
}

/// The same for a command that runs with the consent of a job or of a model's caller.
pub fn run_within(invocation: &Invocation, consent: &Consent, patience: Patience, context: &mut Context) -> Response {
    with_approval(invocation, patience, context, |context| invocation.run_within(consent, context))
}

fn with_approval(
    invocation: &Invocation,
    patience: Patience,
    context: &mut Context,
    run: impl Fn(&mut Context) -> Response,
) -> Response {
    let refused = run(context);
    // An approval runs the whole command again, so nobody is asked once a part of it has been sent.
    let may_ask = refused.metadata.calls.is_empty() && context.approved.is_none();
    if !may_ask || !refused.value.as_ref().is_err_and(|error| error.is(Cause::NeedsOwner)) {
        return refused;
    }
    let ask = || {
        let Some((id, _waiting)) = ask(invocation, context)? else { return Ok(refused) };
        let own = if invocation.options.wait == Wait::Usual { context.options.wait } else { invocation.options.wait };
        let time = match (patience, own) {
            (Patience::UntilExpiry, _) => Duration::MAX,
            (_, Wait::For(time)) => time,
            (_, Wait::Usual) => USUAL_WAIT,
            (_, Wait::No) => Duration::ZERO,
        };
        let request = await_answer(&id, time, context)?;
        let response = match refusal(&request, context) {
            None => carry_out(&id, invocation, context, |_, context| run(context)),
            Some(error) => Err(error),
        };
        response.map_err(|error| Error { approval: Some(id.into()), ..error })
    };
    ask().unwrap_or_else(|error: Error| Response { value: Err(error), metadata: Metadata::default() })
}

/// Stores a request for all that the command would do; `None` if checking it does not show what that is.
fn ask(invocation: &Invocation, context: &mut Context) -> Result<Option<(String, File)>> {
    let (_, draft) = draft(invocation, context)?;
    if draft.refusal.is_none() {
        return Ok(None);
    }
    let actions = context.house()?.describe(&draft.plans)?;
    let settings = ApprovalSettings::load(context.settings()?)?;
    let empty = Request::new(context.caller().for_later(), settings.phones, context.env.now(), settings.expires)?;
    let request = Request { command: invocation.shown(), actions, fingerprint: draft.fingerprint(), ..empty };
    let command = StoredCommand { words: invocation.options.command.clone(), files: context.client_files.clone() };
    Ok(Some((request.id.clone(), submit(&request, &command, context)?)))
}

/// Hands a request to the daemon. The daemon does not carry it out while the returned file is kept.
pub fn submit(request: &Request, command: &StoredCommand, context: &mut Context) -> Result<File> {
    let waiting = RequestStore::of(&context.env).add(request, command)?;
    ensure_running(context);
    Ok(waiting)
}

/// Returns the request once it is answered, has expired or has reached nobody, or else after `time`.
pub fn await_answer(id: &str, time: Duration, context: &mut Context) -> Result<Request> {
    let (store, began) = (RequestStore::of(&context.env), Instant::now());
    if context.console.has_person() {
        context.console.say(&format!("waiting for an answer to request {id}"));
    }
    loop {
        let request = store.get(id)?;
        let time = if request.sent_to.is_none() { time.max(DELIVERY_WAIT) } else { time };
        let is_over = began.elapsed() >= time || context.env.interrupt().check().is_err();
        if request.state != State::Pending || request.has_reached_nobody() || is_over {
            return Ok(request);
        }
        std::thread::sleep(POLL);
    }
}

/// Why the command does not run now; `None` if it is approved.
fn refusal(request: &Request, context: &Context) -> Option<Error> {
    let (id, what) = (&request.id, some_of(&request.actions, 4));
    let left = roughly((request.expires - context.env.now()).to_std().unwrap_or_default());
    let situation = match (request.state, &request.sent_to) {
        (State::Approved, _) => return None,
        (State::Denied, _) => {
            let error = Kind::Blocked.error(format!("blocked: the owner has denied it ({what}). Nothing was sent"));
            return Some(error.hint("tell the user, and do not try another way"));
        }
        (State::Expired, _) => {
            let error =
                Kind::NeedsConfirmation.error(format!("the owner did not answer in time ({what}). Nothing was sent"));
            return Some(error.hint(format!("tell the user; see `homeai approvals show {id}`")));
        }
        (_, None) => "no phone has been reached, as the daemon has not taken the request yet".to_owned(),
        _ if request.has_reached_nobody() => format!("no phone could be reached: {}", request.problems.join("; ")),
        (_, Some(routes)) if routes.is_empty() => "no phone is set up, so the owner has to answer in a terminal".into(),
        _ => "the owner has been asked, and has not answered yet".into(),
    };
    let error =
        Kind::NeedsConfirmation.error(format!("needs the owner's approval ({what}); {situation}. Nothing was sent"));
    Some(error.hint(format!(
        "do not ask again: it is done if the owner approves within {left}. See `homeai approvals show {id}`"
    )))
}
