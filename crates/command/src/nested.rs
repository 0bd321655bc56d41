//! Commands that run inside others: the steps of a routine, and scheduled jobs.

use access::{Consent, Grant};
use chrono::DateTime;
use chrono_tz::Tz;
use hass::write::{Mode, Options, Wait};
use kit::{Kind, Result};

use crate::context::{Context, Tools};
use crate::invocation::Invocation;
use crate::response::Response;
use crate::table::{Effect, Trait};

/// The names of the arguments and service fields that hold free text.
const FREE_TEXT: [&str; 8] = ["text", "words", "message", "title", "item", "summary", "description", "body"];

/// A command line, without secrets.
pub fn shown(command: &[String]) -> String {
    kit::text::command_line(hass::secrets::redact_words(command))
}

/// A job's command line as any caller may see it: without free text. One that does not parse may hold anything, so its arguments are left out.
pub fn shown_to_anyone(command: &[String], tools: Tools) -> String {
    match tools.parse_nested(command) {
        Ok(invocation) if invocation.has_free_text() => {
            format!("{} {} ...", invocation.tool.name, invocation.entry.name)
        }
        Ok(invocation) => invocation.shown_to_outsiders(),
        Err(_) => shown(&command[..command.len().min(2)]),
    }
}

impl Invocation {
    /// Its command line, without secrets.
    pub fn shown(&self) -> String {
        shown(&self.options.command)
    }

    /// Whether it was given a message, a title or another value that may say anything.
    fn has_free_text(&self) -> bool {
        let is_text_field = |word: &String| {
            let (name, value) = word.split_once('=').unwrap_or_default();
            FREE_TEXT.contains(&name) || value.contains(' ') || word.contains('{')
        };
        self.matches.ids().any(|id| FREE_TEXT.contains(&id.as_str())) || self.options.command.iter().any(is_text_field)
    }

    /// Its command line for those who may not read memories.
    pub fn shown_to_outsiders(&self) -> String {
        if self.has(Trait::TakesPrivateText) || self.has(Trait::TakesCommands) {
            return format!("{} {} ...", self.tool.name, self.entry.name);
        }
        self.shown()
    }

    /// Checks it against the policy and the guard, and sends nothing. Returns all that a person has to agree to.
    pub fn check(&self, consent: &Consent, context: &mut Context) -> Result<Grant> {
        context.metadata.checked_tools.insert(self.tool.name);
        if self.entry.effect != Effect::Acts {
            return self.authorise(context).and_then(|()| self.confirm_program(consent, context));
        }
        let mode = if context.options.mode == Mode::DryRun { Mode::DryRun } else { Mode::Check };
        let response = self.run_with(Options { consent: consent.clone(), mode, ..self.options.clone() }, context);
        let failure = match &response.value {
            Ok(report) => report.failure().filter(|error| error.kind != Kind::Failed),
            Err(error) => Some(error.clone()),
        };
        context.metadata.checked_tools.extend(response.metadata.checked_tools);
        // Which player is active, or what is on a list, may well change before it runs.
        let may_change = |kind| self.has(Trait::TargetMayChange) && matches!(kind, Kind::Failed | Kind::NotFound);
        match failure {
            Some(error) if !may_change(error.kind) => Err(error),
            _ => Ok(response.metadata.needed_grant),
        }
    }

    /// Fails if a job could not run it, because of a bad value or a name that means nothing. A service that is away
    /// now may well be back by then.
    pub fn validate_job(&self, first_run: DateTime<Tz>, context: &mut Context) -> Result<()> {
        self.authorise(context)?;
        // What the trial reads and notes is no part of the caller's result.
        let mut trial = Context::unattended(context.env.clone(), context.tools);
        (trial.options, trial.depth) = (self.options.clone(), 2);
        match (self.entry.validate_job)(&self.matches, first_run, &mut trial) {
            Err(error) if error.kind == Kind::Usage => return Err(error),
            Err(error) if error.kind == Kind::NotFound && !self.has(Trait::TargetMayChange) => return Err(error),
            _ => {}
        }
        // What is on a list is a matter of the moment, but the list is not.
        for (name, domain) in [("list", "todo"), ("calendar", "calendar"), ("player", "media_player")] {
            let option = self.matches.try_get_one::<String>(name).ok().flatten();
            let found = option.map(|text| context.with_facts(|facts| facts.find_in(domain, Some(text))));
            if let Some(error) = found.and_then(Result::err).filter(|error| error.kind == Kind::NotFound) {
                return Err(error.about(format!("--{name}")));
            }
        }
        Ok(())
    }

    /// Runs it as a part of the running command, with that command's consent. Its metadata is added to that command's.
    pub fn run_within(&self, consent: &Consent, context: &mut Context) -> Response {
        let wait = if self.options.wait == Wait::Usual { context.options.wait } else { self.options.wait };
        let response = self.run_with(Options { consent: consent.clone(), wait, ..self.options.clone() }, context);
        context.metadata.absorb(response.metadata.clone());
        response
    }
}
