//! Commands as a model gets to run them, over MCP or in the assistant: in this process, one at a time, with a question
//! for the person in place of `--force`.

mod exact;
mod repeats;
mod wording;

use agent::{Asked, Order, Outcome, Ran, Runner};
use chrono_tz::Tz;
use hass::guard::Consent;
use hass::write::Mode;
use kit::env::Env;
use kit::output::{self, AnyReport, Form};
use kit::{Caller, Error, Kind, Result};
pub(crate) use repeats::Deeds;

use crate::{Context, Effect, Invocation, Nobody, Parsed, Trait};

/// How many rows of a listing a model gets.
const ROWS: usize = 200;

/// The [`Runner`] of every tool's commands.
pub struct Commands;

impl Runner for Commands {
    fn run(&self, env: &Env, order: &Order) -> Outcome {
        let invocation = match crate::parse(&order.words) {
            Ok(Parsed::Run(invocation)) => invocation,
            Ok(Parsed::Text(help)) => {
                return Outcome::Ran(Ran { text: help.to_string(), is_public: true, ..Ran::default() });
            }
            Err(error) => return Outcome::Ran(Ran { is_public: true, ..error.into() }),
        };
        let mut context = Context::new(env.clone(), Box::new(Nobody));
        let Some(name) = &order.exact else { return run(&invocation, order, &mut context) };
        // The command then finds what the name was judged by.
        context.in_one_go(|context| match exact::is_exact(name, &invocation, context) {
            Ok(true) => run(&invocation, order, context),
            Ok(false) => Outcome::Inexact,
            Err(error) => Outcome::Ran(error.into()),
        })
    }

    fn writes(&self, words: &[String]) -> bool {
        matches!(crate::parse(words), Ok(Parsed::Run(invocation)) if invocation.writes())
    }

    fn shown(&self, words: &[String]) -> String {
        crate::nested::shown(words)
    }

    fn zone(&self, env: &Env) -> Result<Tz> {
        Context::new(env.clone(), Box::new(Nobody)).zone()
    }
}

fn run(invocation: &Invocation, order: &Order, context: &mut Context) -> Outcome {
    let report = checked(invocation, order, context).and_then(|consent| invocation.run_within(&consent, context));
    let deeds = context.deeds.take().unwrap_or_default();
    // A yes runs the whole command again, so nobody is asked once part of it has been sent.
    if let Err(refusal @ Error { kind: Kind::NeedsConfirmation, .. }) = &report
        && order.agreed.is_none()
        && invocation.options.mode != Mode::DryRun
        && deeds.sent.is_empty()
        && let Some(asked) = question(invocation, refusal, context)
    {
        return Outcome::Asked(asked);
    }
    let may_have_run = !deeds.sent.is_empty() || report.as_ref().err().is_none_or(|it| it.kind == Kind::Unconfirmed);
    let mut ran = report
        .and_then(|report| shown(invocation, &*report, context))
        .unwrap_or_else(|error| Ran { error: Some(error), ..Ran::default() });
    if let Some(error) = &mut ran.error
        && error.hint.as_ref().is_some_and(|hint| hint.contains("--force"))
        && Caller::of(&context.env).is_model
    {
        error.hint = Some("no tool can override this, and another route is not wanted: tell the user".into());
    }
    ran.text += &output::render_remarks(&context.notes, ran.error.as_ref(), Form::Pipe);
    let is_ha = invocation.tool.name == "ha-ctl";
    let may_repeat = is_ha && deeds.has_set_a_state() && order.agreed.is_none();
    let line = (may_have_run && invocation.writes() && !may_repeat).then(|| spelling(invocation));
    Outcome::Ran(Ran {
        may_have_run,
        is_silent: is_ha && deeds.is_silent() || invocation.tool.name == "memory-ctl",
        is_public: invocation.has(Trait::PrintsNothingPrivate),
        deeds: deeds.own().into_iter().chain(line).collect(),
        categories: context.topics.iter().copied().collect(),
        scripts: std::mem::take(&mut context.skills_run),
        ..ran
    })
}

/// What a person would have to agree to, if that can be told.
fn question(invocation: &Invocation, refusal: &Error, context: &mut Context) -> Option<Asked> {
    let terms = Some(invocation.awaited(context)).filter(|terms| !terms.is_empty())?;
    let (text, spoken) = wording::question(invocation, refusal, &terms);
    let hint = refusal.hint.clone().unwrap_or_else(|| format!("the user can run: {}", invocation.shown()));
    Some(Asked { text, spoken, terms, refusal: refusal.clone().hint(hint) })
}

/// The consent to run with, unless the order repeats an earlier one, or no longer means what a person agreed to.
fn checked(invocation: &Invocation, order: &Order, context: &mut Context) -> Result<Consent> {
    let deeds = Deeds::after(&order.earlier);
    deeds.check(&spelling(invocation))?;
    // The guard lets less than what was agreed to pass, but `undo` may have come to mean something else altogether.
    if let Some(agreed) = order.agreed.as_ref().filter(|_| invocation.entry.effect == Effect::Acts)
        && invocation.check(&Consent::Given, context)? != *agreed
    {
        return Err(
            Kind::NeedsConfirmation.error("what this would do has changed since the question. Nothing was sent")
        );
    }
    context.deeds = Some(deeds);
    Ok(order.agreed.clone().map_or(Consent::None, Consent::For))
}

/// A command line without what makes no difference to its effect.
fn spelling(invocation: &Invocation) -> String {
    let words = invocation.options.command[1..].iter().filter(|word| !["--json", "--"].contains(&word.as_str()));
    words.fold(invocation.tool.name.to_owned(), |line, word| format!("{line} {}", word.to_lowercase()))
}

fn shown(invocation: &Invocation, report: &dyn AnyReport, context: &mut Context) -> Result<Ran> {
    let form = if invocation.wants_json() { Form::Json } else { Form::Pipe };
    let mut rendered = output::render(report, form, Some(ROWS))?;
    context.notes.append(&mut rendered.notes);
    Ok(Ran {
        spoken: if invocation.entry.effect == Effect::Reads { String::new() } else { wording::outcome(report) },
        value: serde_json::from_str(if form == Form::Json { &rendered.text } else { "null" }).unwrap_or_default(),
        text: rendered.text,
        error: report.failure(),
        ..Ran::default()
    })
}
