use std::time::Duration;

use access::Consent;
use chrono::{DateTime, Utc};
use hass::write::Mode;
use kit::env::Env;
use kit::text::roughly;
use kit::{Error, Kind, Result, store};
use output::{Cell, Form, Report, Table, Tone, View};
use schedule::failure::{Failure, Failures, Source};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::program::Program;
use super::run_arguments::Run;
use super::step::Step;
use super::store::{Routines, Stored};
use command::{Command, Context, Effect, Invocation, Tools};
use output::word;

/// An agent's runtime stops waiting after 10 s, and may then end the command.
const AGENT_PATIENCE: Duration = Duration::from_secs(7);

/// How long a detached process may take to mark itself as running.
const STARTING: chrono::TimeDelta = chrono::TimeDelta::seconds(5);

#[derive(Serialize, Deserialize)]
pub(super) struct RunReport {
    routine: String,
    #[serde(serialize_with = "kit::text::rfc3339")]
    pub started: DateTime<Utc>,
    steps: Vec<StepReport>,
}

#[derive(Serialize, Deserialize)]
struct StepReport {
    step: String,
    command: String,
    status: Status,
    /// What the command prints in a pipe, on one line.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    summary: String,
    /// What it prints with `--json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    output: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    /// The guard permits it, and it has not had its turn.
    Pending,
    Done,
    Failed,
    /// Its process ended during this step.
    Interrupted,
    /// An earlier step failed or was interrupted.
    NotRun,
}

impl Command for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Acts;
    type Output = RunReport;

    fn run(self, context: &mut Context) -> Result<RunReport> {
        let routines = Routines::new(&context.env);
        let (stored, is_guess) = routines.find(&self.name())?;
        if !self.keep_report {
            return self.start(&stored, is_guess, &routines, context);
        }
        let _running = stored.mark_running()?;
        if let Some(grant) = context.console.input().and_then(|text| serde_json::from_str(&text).ok()) {
            context.options.consent = Consent::Granted(grant);
        }
        let outcome = self.start(&stored, is_guess, &routines, context);
        if let Err(error) = &outcome {
            context.note_all(RunReport::record_refusal(&stored, error).err().map(|error| error.message));
        }
        if let Some(error) = outcome.as_ref().map_or_else(|error| Some(error.clone()), Report::failure) {
            let withheld = format!("`routine-ctl show {}` has the reason", stored.stem);
            let reason = if context.metadata().has_private_errors() { &withheld } else { &error.message };
            server::daemon::report_failure(context, failure(&stored, reason));
        }
        outcome
    }

    fn validate(self, env: &Env, tools: Tools) -> Result<()> {
        let routines = Routines::new(env);
        let (stored, _) = routines.find(&self.name())?;
        Program::stored(&stored, &routines, tools)
            .map(drop)
            .map_err(|error| error.about(format!("routine {}", stored.stem)))
    }
}

impl Run {
    fn start(&self, stored: &Stored, is_guess: bool, routines: &Routines, context: &mut Context) -> Result<RunReport> {
        let routine = stored.routine.clone()?;
        let program = Program::of(&routine, &stored.path, routines, context.tools)
            .map_err(|error| error.about(stored.path.display()))?;
        let pending = |(step, what): &(String, Step)| StepReport {
            step: step.clone(),
            command: what.shown_to_outsiders(),
            status: Status::Pending,
            summary: String::new(),
            output: None,
            error: None,
        };
        let mut ran =
            RunReport { routine: routine.name, started: Utc::now(), steps: program.0.iter().map(pending).collect() };

        context.in_one_go(|context| {
            let consent = if is_guess { Consent::None } else { context.options.consent.clone() };
            let agreed =
                program.check(&consent, context).map_err(|error| refusal(error, stored, is_guess, context))?;
            context.need(&agreed);
            let is_too_long = context.is_caller_impatient() && program.longest_wait() > AGENT_PATIENCE;
            match context.options.mode {
                Mode::Send if (self.detach || is_too_long) && !self.keep_report => {
                    if stored.is_running() {
                        context.note("an earlier detached run has not ended; both go on, and `show` has whichever took a step last");
                    }
                    store::write(&stored.last_run_path(), &ran)?;
                    let words = ["routine-ctl", "run", "--keep-report", "--", &stored.stem];
                    command::detach::start(&context.env, words, &serde_json::json!(agreed).to_string())?;
                    let show = kit::text::command_line(["routine-ctl", "show", &stored.stem]);
                    context.note(format!(
                        "it runs on by itself, for up to {}; `{show}` tells how it went",
                        roughly(program.longest_wait())
                    ));
                }
                Mode::Send => {
                    ran.take_steps(&program, &Consent::Granted(agreed), self.keep_report.then_some(stored), context)?
                }
                Mode::DryRun => context.note("this is a dry run: no step was taken"),
                Mode::Check => {}
            }
            Ok(ran)
        })
    }
}

fn failure(stored: &Stored, reason: &str) -> Failure {
    let name = stored.routine.as_ref().map_or(&stored.stem, |routine| &routine.name);
    Failure::new(Source::Routine, &stored.stem, name, reason, Utc::now())
}

/// Records a failure for each detached run whose process was killed, once.
pub fn record_interruptions(env: &Env) -> Result<()> {
    let routines = Routines::new(env);
    if !routines.has_detached_runs() {
        return Ok(());
    }
    for stored in routines.all()? {
        let Some((ran, true)) = RunReport::read_detached(stored) else { continue };
        store::write(&stored.last_run_path(), &ran)?;
        let reason = "its process ended while it ran, so it may be done in part";
        Failures::in_folder(&env.data_dir()).add(&[failure(stored, reason)])?;
    }
    Ok(())
}

/// The guard's refusal of a step, as one of the run.
fn refusal(error: Error, stored: &Stored, is_guess: bool, context: &Context) -> Error {
    let command = kit::text::command_line(["routine-ctl", "run", &stored.stem]);
    match error.kind {
        Kind::NeedsConfirmation if is_guess => Kind::NotFound
            .error(format!(
                "that only sounds like the routine {}, and a guess never moves anything critical",
                stored.stem
            ))
            .hint(format!("if that is what the user means, run: {command}")),
        Kind::NeedsConfirmation => error.hint(hass::guard::confirmation_hint(&context.options.command)),
        _ => error,
    }
}

impl RunReport {
    /// The report of a routine's last detached run. Steps that no process will take are not shown as pending.
    pub fn last_detached(stored: &Stored) -> Option<Self> {
        Self::read_detached(stored).map(|(ran, _)| ran)
    }

    /// Also says whether the file has yet to record that the run was interrupted.
    fn read_detached(stored: &Stored) -> Option<(Self, bool)> {
        // Asked first, so that a run which ends meanwhile has written all it will.
        let is_running = stored.is_running();
        let mut ran: Self = store::read(&stored.last_run_path()).ok()??;
        let is_interrupted = !is_running && Utc::now() - ran.started > STARTING && ran.stop(Status::Interrupted, None);
        Some((ran, is_interrupted))
    }

    /// Ends the run at its first pending step. Returns whether there was one.
    fn stop(&mut self, status: Status, error: Option<Error>) -> bool {
        let mut pending = self.steps.iter_mut().filter(|step| step.status == Status::Pending);
        let Some(first) = pending.next() else { return false };
        (first.status, first.error) = (status, error);
        pending.for_each(|later| later.status = Status::NotRun);
        true
    }

    /// Notes in the report of a detached run that it could not begin.
    fn record_refusal(stored: &Stored, error: &Error) -> Result<()> {
        let Some(mut ran) = store::read::<Self>(&stored.last_run_path())? else { return Ok(()) };
        ran.stop(Status::Failed, Some(error.clone()));
        store::write(&stored.last_run_path(), &ran)
    }

    fn take_steps(
        &mut self,
        program: &Program,
        consent: &Consent,
        keep_for: Option<&Stored>,
        context: &mut Context,
    ) -> Result<()> {
        let done = context.steps_done();
        if !done.iter().eq(self.steps.iter().take(done.len()).map(|step| &step.command)) {
            return Err(Kind::Failed.error("it was done in part, and the routine has been changed since"));
        }
        self.steps[..done.len()].iter_mut().for_each(|step| step.status = Status::Done);
        for (n, (_, step)) in program.0.iter().enumerate().skip(done.len()) {
            let (report, mut delay) = (&mut self.steps[n], Duration::ZERO);
            match step {
                Step::Delay(time) => {
                    std::thread::sleep(*time);
                    delay = *time;
                }
                Step::Command(command) => {
                    report.take(command, consent, context);
                    if keep_for.is_some() && command.may_hold_memories() {
                        (report.summary, report.output) = Default::default();
                    }
                }
            }
            let error = report.error.clone();
            if let Some(error) = &error {
                context.fail_step(error.kind);
                self.stop(Status::Failed, Some(error.clone()));
            } else {
                context.pass_step(&report.command, delay);
                report.status = Status::Done;
            }
            if let Some(stored) = keep_for {
                context.note_all(store::write(&stored.last_run_path(), self).err().map(|error| error.message));
            }
            if error.is_some() {
                break;
            }
        }
        Ok(())
    }
}

impl StepReport {
    fn take(&mut self, command: &Invocation, consent: &Consent, context: &mut Context) {
        match command.run_within(consent, context).value {
            Ok(report) => {
                let text = output::render(&*report, Form::Pipe, None).unwrap_or_default().text;
                self.summary = kit::text::some_of(
                    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")),
                    3,
                );
                self.output = report.json(false).ok().and_then(|json| RawValue::from_string(json).ok());
                self.error = report.failure();
            }
            Err(error) => self.error = Some(error),
        }
    }
}

impl Report for RunReport {
    fn view(&self) -> View {
        let cells = |step: &StepReport| {
            let tone = match step.status {
                Status::Done => Tone::Good,
                Status::Failed | Status::Interrupted => Tone::Bad,
                Status::Pending | Status::NotRun => Tone::Quiet,
            };
            let result = step.error.as_ref().map_or(&step.summary, |error| &error.message);
            let status = Cell::from(word(step.status)).for_people(word(step.status).replace('_', " ")).tone(tone);
            [Cell::from(&step.step), Cell::from(&step.command), status, Cell::from(result)]
        };
        Table::new(["Step", "Command", "Status", "Result"], self.steps.iter().map(cells)).into()
    }

    fn failure(&self) -> Option<Error> {
        let (done, (step, error)) =
            self.steps.iter().enumerate().find_map(|(n, step)| Some((n, (step, step.error.clone()?))))?;
        let left = self.steps.len() - done - 1;
        // After earlier steps have run, "nothing was sent" and "run it with --force" would mislead.
        let kind = if done > 0 && error.kind != Kind::Unconfirmed { Kind::Failed } else { error.kind };
        Some(Error { kind, ..error.about(format!("step {} failed ({done} done, {left} not run)", step.step)) })
    }
}
