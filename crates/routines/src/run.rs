//! Starting a routine, in this process or in a detached one.

use std::time::Duration;

use access::Consent;
use command::Context;
use hass::write::Mode;
use kit::text::roughly;
use kit::{Error, Kind, Result, store};

use crate::program::Program;
use crate::report::RunReport;
use crate::store::{Routines, Stored};

/// An agent's runtime stops waiting after 10 s, and may then end the command.
const LONGEST_RUN_FOR_AGENT: Duration = Duration::from_secs(7);

const MOST_DETACHED_FOR_KEY: usize = 16;

/// A request to run a stored routine.
pub struct Run<'a> {
    /// The routine.
    pub stored: &'a Stored,
    /// All routines, as it may call others.
    pub routines: &'a Routines,
    /// Whether its name was only a close match. Nothing critical runs on a guess.
    pub is_guess: bool,
    /// Whether to leave the steps to a background process.
    pub detach: bool,
    /// Whether this is that background process, which saves its report after each step.
    pub is_detached: bool,
}

impl Run<'_> {
    /// Checks every step, then takes the steps or starts the process that will.
    pub fn start(&self, context: &mut Context) -> Result<RunReport> {
        let Self { stored, routines, is_guess, .. } = *self;
        let routine = stored.routine.clone()?;
        let program = Program::of(&routine, &stored.path, routines, context.tools)
            .map_err(|error| error.about(stored.path.display()))?;
        let mut report = RunReport::pending(routine.name, &program, context.env.now());
        context.in_one_go(|context| {
            let consent = if is_guess { Consent::None } else { context.options.consent.clone() };
            let (agreed, draft) = context.draft(|context| program.check(&consent, context));
            let agreed = agreed.map_err(|error| refusal(error, stored, is_guess, context))?;
            context.need(&agreed);
            let is_too_long = context.is_caller_impatient() && program.longest_wait() > LONGEST_RUN_FOR_AGENT;
            // An approval stays in the process that was given it.
            let may_detach = !self.is_detached && context.approved.is_none();
            if let Some(refusal) = draft.refusal.filter(|_| context.options.mode == Mode::Send) {
                return Err(refusal);
            }
            match context.options.mode {
                Mode::Send if (self.detach || is_too_long) && may_detach => {
                    if context.caller().key().is_some() {
                        self.limit_processes()?;
                    }
                    if stored.is_running() {
                        context.note("an earlier detached run has not ended; both continue, and `show` reports the one that took a step last");
                    }
                    store::write(&stored.last_run_path(), &report)?;
                    let words = ["routine-ctl", "run", "--keep-report", "--", &stored.stem];
                    // It must outlive a restart of the daemon too.
                    let env = context.env.clone().with(command::detach::DIRECT, "1");
                    command::detach::start(&env, words, &serde_json::json!(agreed).to_string())?;
                    let show = kit::text::command_line(["routine-ctl", "show", &stored.stem]);
                    let wait = program.longest_wait();
                    let limit = if wait.is_zero() { String::new() } else { format!(", for up to {}", roughly(wait)) };
                    context.note(format!("it continues in the background{limit}; `{show}` tells how it went"));
                }
                Mode::Send => {
                    report.take_steps(&program, &Consent::Granted(agreed), self.is_detached.then_some(stored), context)?
                }
                Mode::DryRun => context.note("this is a dry run: no step was taken"),
                Mode::Check => {}
            }
            if program.is_withheld(context)? {
                report.withhold_open_steps();
            }
            Ok(report)
        })
    }

    /// Keeps a key from filling the machine with processes that wait.
    fn limit_processes(&self) -> Result<()> {
        let running = self.routines.all()?.iter().filter(|other| other.is_running()).count();
        if self.stored.is_running() || running >= MOST_DETACHED_FOR_KEY {
            let limits = format!("one run of a routine, and {MOST_DETACHED_FOR_KEY} in all");
            return Err(Kind::Blocked.error(format!("blocked: for a key, the background has room for {limits}")));
        }
        Ok(())
    }
}

/// The guard's refusal of a step, as one of the run.
fn refusal(error: Error, stored: &Stored, is_guess: bool, context: &Context) -> Error {
    let command = kit::text::command_line(["routine-ctl", "run", &stored.stem]);
    match error.kind {
        Kind::NeedsConfirmation if is_guess => Kind::NotFound
            .error(format!(
                "that name is only similar to the routine {}, and a critical routine needs its exact name",
                stored.stem
            ))
            .hint(format!("if that is what the user means, run: {command}")),
        Kind::NeedsConfirmation => error.hint(hass::guard::confirmation_hint(&context.options.command)),
        _ => error,
    }
}
