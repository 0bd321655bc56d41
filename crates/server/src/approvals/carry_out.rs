//! Running an approved command: once, and only if it would still do what the owner was shown.

use access::{Approved, Consent, Grant};
use command::{Context, Draft, Invocation, Metadata, Response};
use kit::{Kind, Result};
use output::Form;

use super::request::{Ending, Request, State};
use super::store::RequestStore;

/// Checks a command without sending anything. Returns what has to be agreed to, and all that it would do.
pub(crate) fn draft(invocation: &Invocation, context: &mut Context) -> Result<(Grant, Draft)> {
    let (grant, draft) = context.draft(|context| invocation.check(&Consent::Force, context));
    Ok((grant?, draft))
}

/// Takes an approved request, has `run` run its command, and records how that ended. `run` is given what was approved.
pub(super) fn carry_out(
    id: &str,
    invocation: &Invocation,
    context: &mut Context,
    run: impl FnOnce(&Grant, &mut Context) -> Response,
) -> Result<Response> {
    let store = RequestStore::of(&context.env);
    let request = store.update(id, |request| {
        if request.state != State::Approved || std::mem::replace(&mut request.is_taken, true) {
            return Err(Kind::Failed.error(format!("request {id} is not waiting to be carried out")));
        }
        Ok(request.clone())
    })?;
    let mut response = match approval(&request, invocation, context) {
        Ok(approved) => {
            let grant = approved.grant.clone();
            context.approved = Some(approved);
            let response = run(&grant, context);
            context.approved = None;
            response
        }
        Err(error) => Response { value: Err(error), metadata: Metadata::default() },
    };
    let shown = response.value.as_ref().ok().filter(|_| response.metadata.sensitivity.may_be_logged());
    let output = shown.and_then(|report| output::render(&**report, Form::Pipe, Some(50)).ok()).unwrap_or_default();
    let ending = Ending { output: output.text.trim_end().to_owned(), error: response.failure() };
    response.metadata.notes.extend(record(&store, id, ending).err().map(|error| error.message));
    Ok(response)
}

pub(super) fn record(store: &RequestStore, id: &str, ending: Ending) -> Result<()> {
    store.update(id, |request| {
        request.ending = Some(ending);
        Ok(())
    })
}

/// What the command may do now. The settings, the key and the house may all have changed while it waited.
fn approval(request: &Request, invocation: &Invocation, context: &mut Context) -> Result<Approved> {
    if context.env.now() >= request.usable_until() {
        return Err(Kind::Failed.error("it was approved, but too long ago. Nothing was sent"));
    }
    context.reload();
    let (grant, draft) = draft(invocation, context)?;
    if draft.fingerprint() != request.fingerprint {
        let error =
            Kind::NeedsConfirmation.error("what this would do has changed since the owner was asked. Nothing was sent");
        return Err(error.hint("if it is still wanted, run it again"));
    }
    Ok(Approved { grant: grant.until(request.usable_until()), by: request.answered_by.clone().unwrap_or_default() })
}
