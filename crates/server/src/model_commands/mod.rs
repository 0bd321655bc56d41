//! Commands as a model gets to run them, over MCP or in the assistant: one at a time, with a question for the person
//! in place of `--force`.

mod wording;

use access::{Approved, Consent, Grant, Sensitivity};
use agent::{CommandRequest, CommandResult, Confirmation, Outcome, Runner};
use chrono_tz::Tz;
use command::policy::{OUTSIDE_TEXT, may_show_text_of_keys};
use command::{Context, Effect, Invocation, Metadata, Parsed, Response, Tools, Trait, repeats};
use data_encoding::BASE64;
use kit::env::Env;
use kit::keys::KeyStore;
use kit::{Cause, Error, Kind, Result};
use output::{AnyReport, Form};

use crate::approvals::{self, Patience};
use crate::served::client::hand_over_model_command;

/// How many rows of a listing a model gets.
const ROWS: usize = 200;

/// The [`Runner`] of every tool's commands.
pub struct ModelCommands(pub Tools);

impl Runner for ModelCommands {
    fn run(&self, env: &Env, request: &CommandRequest) -> Outcome {
        let invocation = match self.0.parse(&request.words) {
            Ok(Parsed::Run(invocation)) => invocation,
            Ok(Parsed::Text(help)) => {
                return Outcome::Ran(CommandResult {
                    text: help.to_string(),
                    is_cleared: true,
                    ..CommandResult::default()
                });
            }
            Err(error) => return Outcome::Ran(CommandResult { is_cleared: true, ..error.into() }),
        };
        if let Some(outcome) = hand_over_model_command(&invocation, request, env) {
            let lost = |error: Error| Outcome::Ran(CommandResult { may_have_run: true, ..error.into() });
            return outcome.unwrap_or_else(lost);
        }
        run(&invocation, request, &mut Context::unattended(env.clone(), self.0))
    }

    fn writes(&self, words: &[String]) -> bool {
        matches!(self.0.parse(words), Ok(Parsed::Run(invocation)) if invocation.writes())
    }

    fn shown(&self, words: &[String]) -> String {
        command::nested::shown(words)
    }

    fn zone(&self, env: &Env) -> Result<Tz> {
        Context::unattended(env.clone(), self.0).zone()
    }
}

fn run(invocation: &Invocation, request: &CommandRequest, context: &mut Context) -> Outcome {
    let run_with = |consent: &Consent, context: &mut Context| {
        approvals::run_within(invocation, consent, Patience::AsAsked, context)
    };
    let mut response = match consent(invocation, request, context) {
        Ok(consent) => run_with(&consent, context),
        Err(error) => Response { value: Err(error), metadata: Metadata::default() },
    };
    if let Err(error) = &response.value
        && request.is_tentative
        && response.metadata.writes == 0
        && is_for_the_model(error, invocation, context)
    {
        return Outcome::NotUnderstood(error.clone());
    }
    // A yes runs the whole command again, so nobody is asked once part of it has been sent.
    if let Err(refusal @ Error { kind: Kind::NeedsConfirmation, .. }) = &response.value
        && request.agreed.is_none()
        && invocation.options.mode != hass::write::Mode::DryRun
        && response.metadata.calls.is_empty()
    {
        let (needed, needs_owner) = match invocation.entry.effect {
            Effect::Acts => approvals::draft(invocation, context)
                .map(|(grant, draft)| (grant, draft.refusal.is_some()))
                .unwrap_or_default(),
            _ => (response.metadata.needed_grant.clone(), false),
        };
        // A key confirms for itself what it may, and the guard sends the rest to the owner. Nobody asks its client.
        // A job is not stored on the owner's word, as that is asked for only when it runs.
        let goes_to_owner = needs_owner && request.asks_owner && !invocation.has(Trait::StoresJob);
        match context.caller().key().is_some() || goes_to_owner {
            _ if needed.is_empty() => {}
            true => response = run_with(&Consent::Granted(needed), context),
            false => return Outcome::Asked(confirmation(invocation, refusal, needed, context)),
        }
    }
    let Response { value, mut metadata } = response;
    let calls = &metadata.calls;
    let may_have_run = !calls.is_empty() || value.as_ref().err().is_none_or(|it| it.kind == Kind::Unconfirmed);
    let mut result = match value.and_then(|report| shown(invocation, &*report, &mut metadata.notes)) {
        Ok(result) => result,
        Err(error) => CommandResult { error: Some(error), ..CommandResult::default() },
    };
    if let Some(error) =
        result.error.as_mut().filter(|error| error.kind == Kind::NeedsConfirmation || error.is(Cause::BlockList))
        && context.caller().is_model()
        && error.approval.is_none()
    {
        error.hint = Some("no tool can override this, and do not try another way: tell the user".into());
    }
    result.text += &output::render_remarks(&metadata.notes, result.error.as_ref(), Form::Pipe);

    let is_told_by_calls = invocation.has(Trait::OnlyCalls) && !calls.is_empty();
    let may_repeat = is_told_by_calls && calls.iter().any(repeats::sets_a_state) && request.agreed.is_none();
    let has_asked = result.error.as_ref().is_some_and(|error| error.approval.is_some());
    let line = (has_asked || may_have_run && invocation.writes() && !may_repeat).then(|| spelling(invocation));
    let has_read_outside_text =
        may_show_text_of_keys(invocation.tool, invocation.entry) && KeyStore::of(&context.env).has_any();
    Outcome::Ran(CommandResult {
        may_have_run,
        is_silent: invocation.has(Trait::Silent) || is_told_by_calls && calls.iter().all(repeats::is_silent),
        is_cleared: is_cleared(&metadata),
        call_history: repeats::keys(calls)
            .chain(line)
            .chain(has_read_outside_text.then(|| OUTSIDE_TEXT.into()))
            .collect(),
        picture: metadata.picture.take().map(|(media_type, bytes)| (media_type, BASE64.encode(&bytes))),
        categories: metadata.topics.into_iter().collect(),
        scripts: metadata.skills,
        ..result
    })
}

/// Whether a sentence that has ended with `error` is left to a model. So it is if the caller may not use sentences at all.
fn is_for_the_model(error: &Error, invocation: &Invocation, context: &mut Context) -> bool {
    match error.kind {
        Kind::NotFound | Kind::Usage => true,
        Kind::Blocked => invocation.authorise(context).is_err(),
        _ => error.is(Cause::NotUnderstood),
    }
}

/// Whether the label says that an outsider may read all of the output. Output with a topic also holds text from the
/// house or another service, which has no label.
fn is_cleared(metadata: &Metadata) -> bool {
    matches!(metadata.sensitivity, Sensitivity::Public | Sensitivity::Shareable) && metadata.topics.is_empty()
}

fn confirmation(invocation: &Invocation, refusal: &Error, needed: Grant, context: &mut Context) -> Confirmation {
    let (text, spoken) = wording::question(invocation, refusal, &needed);
    let hint = refusal.hint.clone().unwrap_or_else(|| format!("the user can run: {}", invocation.shown()));
    let is_securing = only_secures(&needed, context);
    Confirmation { text, spoken, is_securing, grant: needed, refusal: refusal.clone().hint(hint) }
}

/// Whether all that a grant covers is locking, arming or closing. What cannot be checked counts as opening.
fn only_secures(grant: &Grant, context: &mut Context) -> bool {
    let actions: Option<Vec<_>> = grant.approvals().map(|it| Some((&it.subject, it.action.as_ref()?))).collect();
    let Some(actions) = actions else { return false };
    let secures = context
        .with_facts(|facts| Ok(actions.iter().all(|(entity, action)| hass::guard::is_securing(facts, entity, action))));
    secures.unwrap_or(false)
}

/// The consent to run with, unless the request repeats an earlier one, or no longer means what a person agreed to.
fn consent(invocation: &Invocation, request: &CommandRequest, context: &mut Context) -> Result<Consent> {
    repeats::refuse_repeat(&request.earlier, &spelling(invocation))?;
    context.earlier_calls.clone_from(&request.earlier);
    let Some(agreed) = &request.agreed else { return Ok(Consent::None) };
    if invocation.entry.effect == Effect::Acts {
        let (needed, draft) = approvals::draft(invocation, context)?;
        // The guard lets less than what was agreed to pass, but `undo` may have come to mean something else altogether.
        if !needed.approvals().eq(agreed.approvals()) {
            return Err(
                Kind::NeedsConfirmation.error("what this would do has changed since the question. Nothing was sent")
            );
        }
        // A person who was asked on a screen has approved it. Whoever answers for a key may be the agent itself.
        if draft.refusal.is_some() && !request.asks_owner && context.caller().key().is_none() {
            context.approved = Some(Approved { grant: agreed.clone(), by: "the user".into() });
        }
    }
    Ok(Consent::Granted(agreed.clone()))
}

/// A command line in a normal form, for recognising a repeat.
fn spelling(invocation: &Invocation) -> String {
    let words = invocation.options.command[1..].iter().filter(|word| !["--json", "--"].contains(&word.as_str()));
    words.fold(invocation.tool.name.to_owned(), |line, word| format!("{line} {}", word.to_lowercase()))
}

fn shown(invocation: &Invocation, report: &dyn AnyReport, notes: &mut Vec<String>) -> Result<CommandResult> {
    let form = if invocation.wants_json() { Form::Json } else { Form::Pipe };
    let mut rendered = output::render(report, form, Some(ROWS))?;
    notes.append(&mut rendered.notes);
    Ok(CommandResult {
        spoken: if invocation.entry.effect == Effect::Reads { String::new() } else { wording::outcome(report) },
        value: serde_json::from_str(if form == Form::Json { &rendered.text } else { "null" }).unwrap_or_default(),
        text: rendered.text,
        error: report.failure(),
        ..CommandResult::default()
    })
}
