//! Telling the owner of work that failed with nobody watching.

use access::Caller;
use command::{Context, Tools};
use hass::speech::{self, Speech};
use hass::write::WriteReport;
use kit::env::Env;
use kit::{Error, Kind, Result};
use schedule::failure::{Failure, FailureLog};

use super::control::ensure_running;

const TITLE: &str = "homeai: something failed";

/// Sends `text` by the route for notifications, and leaves it in Home Assistant itself if that fails.
/// An error means that nothing was sent.
pub(crate) fn send(env: &Env, tools: Tools, text: &str) -> Result<()> {
    let mut context = context_for_message(env.for_caller(Caller::default()), tools, "alert");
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
fn failure_of(acted: Result<WriteReport>) -> Option<Error> {
    acted.map_or_else(Some, |acted| acted.failure().filter(|error| error.kind != Kind::Unconfirmed))
}

/// The context for a message to the owner. `undo` passes it over, and it goes out even if the disk is too full to log it.
pub(super) fn context_for_message(env: Env, tools: Tools, name: &str) -> Context {
    let mut context = Context::unattended(env, tools);
    (context.options.command, context.options.run) = (vec![name.to_owned()], String::new());
    if let Ok(house) = context.house() {
        house.make_log_optional();
    }
    context
}

/// Records a failure outside the daemon, and tells the owner. If that has to wait, it is left to the daemon.
pub fn report_failure(context: &mut Context, failure: Failure) {
    let (env, tools) = (context.env.clone(), context.tools);
    let (failures, text) = (FailureLog::in_folder(&env.data_dir()), failure.sentence());
    if failures.add(&[failure]).is_err() {
        // A failure that cannot be stored gets this one try.
        context.note_all(send(&env, tools, &text).err().map(|error| error.message));
    } else if failures.notify(env.now(), |text| send(&env, tools, text)) != Ok(true) {
        ensure_running(context);
    }
}
