//! Where commands meet the policy.

use access::{Approval, Caller, Consent, Grant, TurnKind};
use kit::{Kind, Result};

use super::rules::{Policy, Verdict};
use crate::context::{Context, Entry, Tool};
use crate::invocation::Invocation;
use crate::table::{Effect, Trait};

/// Among a turn's [earlier calls](Context::earlier_calls), the mark that it has read text which a key may have stored.
pub const OUTSIDE_TEXT: &str = "read outside text";

/// Whether the policy applies. The owner's set-up commands must work even with broken settings, as they repair them.
pub fn is_judged(tool: &Tool, entry: &Entry, caller: &Caller) -> bool {
    match entry.effect {
        _ if caller.key().is_some() => true,
        _ if tool.has(entry, Trait::OnlyTightens) => false,
        Effect::SetsUp => caller.is_agent(),
        _ => !tool.has(entry, Trait::ManagesHomeai) || caller.is_model(),
    }
}

impl Context {
    /// The policy for the caller.
    pub fn policy(&mut self) -> Result<Policy> {
        let (caller, tools) = (self.caller().clone(), self.tools);
        Policy::load(self.settings()?, &caller, tools)
    }
}

impl Invocation {
    /// Fails unless the policy lets the caller run it. Every command passes this, alone or inside another.
    pub fn authorise(&self, context: &mut Context) -> Result<()> {
        self.as_its_caller(context, |context| self.judge(context))
    }

    fn judge(&self, context: &mut Context) -> Result<()> {
        if !is_judged(self.tool, self.entry, context.caller()) {
            return Ok(());
        }
        let Verdict { allowed, rule } = context.policy()?.judge(self.tool, self.entry);
        let refusal = if allowed { self.refusal_of_arguments(context.caller()) } else { Some(rule) };
        let Some(why) = refusal else { return Ok(()) };
        let message = format!("blocked: `{} {}` may not run: {why}", self.tool.name, self.entry.name);
        Err(Kind::Blocked.error(message).hint("tell the user, and do not try another way"))
    }

    /// Fails unless the caller may save it as a routine's step. Other callers would run that step with their own rights.
    pub fn authorise_as_step(&self, context: &mut Context) -> Result<()> {
        self.authorise(context)?;
        let hands_on =
            self.entry.effect != Effect::Reads && self.has(Trait::RunsLaterAsCaller) && !self.has(Trait::OnlyTightens);
        if hands_on && context.policy()?.is_narrowed() {
            let message =
                format!("blocked: only the owner may keep `{} {}` in a routine", self.tool.name, self.entry.name);
            return Err(Kind::Blocked.error(message).hint("it would run with the rights of whoever runs the routine"));
        }
        Ok(())
    }

    /// What a person has to agree to before it starts a program. It fails unless `consent` covers that.
    pub(crate) fn confirm_program(&self, consent: &Consent, context: &mut Context) -> Result<Grant> {
        if !self.has(Trait::RunsProgram) || !context.earlier_calls.iter().any(|call| call == OUTSIDE_TEXT) {
            return Ok(Grant::default());
        }
        let approval = Approval::to_change(&self.shown());
        let is_covered = consent.covers(&approval, context.env.now());
        let needed = Grant::from_iter([approval]);
        context.need(&needed);
        if is_covered {
            return Ok(needed);
        }
        Err(Kind::NeedsConfirmation
            .error("needs confirmation: it runs a program after reading text that a key may have stored"))
    }

    /// Why a model or a key may not run it with these arguments.
    fn refusal_of_arguments(&self, caller: &Caller) -> Option<String> {
        if !caller.is_model() && caller.key().is_none() {
            return None;
        }
        if caller.is_model() && matches!(self.matches.try_get_one("force"), Ok(Some(true))) {
            return Some("only a person can give --force".into());
        }
        if matches!(self.matches.try_get_raw("character_id"), Ok(Some(_))) {
            return Some("a character has only its own memories".into());
        }
        if self.entry.effect == Effect::Delegates && caller.turn() == Some(TurnKind::Unattended) {
            return Some("a scheduled turn may not schedule further ones".into());
        }
        if caller.is_model() && self.names_file() {
            return Some("a model may not name a file".into());
        }
        self.names_local_path().then(|| "a key may not name a file of the daemon's machine".into())
    }
}
