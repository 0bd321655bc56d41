//! Taking the steps of a run, and the report of how each went.

use std::time::Duration;

use access::Consent;
use chrono::{DateTime, Utc};
use command::{Context, Invocation};
use kit::env::Env;
use kit::{Error, Kind, Result, store};
use output::{Cell, Form, Report, Table, Tone, View, word};
use schedule::failure::{Failure, FailureLog, FailureSource};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::program::Program;
use crate::step::Step;
use crate::store::{Routines, Stored};

/// How long a detached process may take to mark itself as running.
const STARTUP_TIME: chrono::TimeDelta = chrono::TimeDelta::seconds(5);

/// How each step of a run went.
#[derive(Serialize, Deserialize)]
pub struct RunReport {
    routine: String,
    /// When the run began.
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
    /// The guard permits it, and it has not run yet.
    Pending,
    Done,
    Failed,
    /// Its process ended during this step.
    Interrupted,
    /// An earlier step failed or was interrupted.
    NotRun,
}

/// The record of a detached run that failed.
pub fn failure(stored: &Stored, reason: &str, now: DateTime<Utc>) -> Failure {
    let author = stored.author();
    // The owner is notified in our words, so nothing that a key wrote may be among them.
    let Some(key) = author.key() else {
        return Failure::new(FailureSource::Routine, &stored.stem, stored.name(), reason, now);
    };
    let reason = "`schedule-ctl failures` has its name, and `routine-ctl show` the reason";
    Failure::new(FailureSource::Routine, &stored.stem, &format!("saved by the key {key}"), reason, now)
}

/// Records a failure for each detached run whose process was killed, once.
pub fn record_interruptions(env: &Env) -> Result<()> {
    let routines = Routines::new(env);
    if !routines.has_detached_runs() {
        return Ok(());
    }
    for stored in routines.all()? {
        let Some((report, true)) = RunReport::read_detached(stored, env.now()) else { continue };
        store::write(&stored.last_run_path(), &report)?;
        let reason = "its process ended while it ran, so it may be done in part";
        FailureLog::in_folder(&env.data_dir()).add(&[failure(stored, reason, env.now())])?;
    }
    Ok(())
}

impl RunReport {
    /// The report of a run in which no step has been taken yet.
    pub(crate) fn pending(routine: String, program: &Program, started: DateTime<Utc>) -> Self {
        let pending = |(step, what): &(String, Step)| StepReport {
            step: step.clone(),
            command: what.shown_to_outsiders(),
            status: Status::Pending,
            summary: String::new(),
            output: None,
            error: None,
        };
        Self { routine, started, steps: program.0.iter().map(pending).collect() }
    }

    /// The report of a routine's last detached run. Steps that no process will take are not shown as pending.
    pub fn last_detached(stored: &Stored, now: DateTime<Utc>) -> Option<Self> {
        Self::read_detached(stored, now).map(|(report, _)| report)
    }

    /// Also says whether the file has yet to record that the run was interrupted.
    fn read_detached(stored: &Stored, now: DateTime<Utc>) -> Option<(Self, bool)> {
        // Asked first, so that a run which ends meanwhile has written all it will.
        let is_running = stored.is_running();
        let mut report: Self = store::read(&stored.last_run_path()).ok()??;
        let is_interrupted =
            !is_running && now - report.started > STARTUP_TIME && report.stop(Status::Interrupted, None);
        Some((report, is_interrupted))
    }

    /// Leaves out the words of each step that has not shown, by succeeding, that it names only what the caller may see.
    pub fn withhold_open_steps(&mut self) {
        for step in self.steps.iter_mut().filter(|step| step.status != Status::Done) {
            (step.command, step.summary, step.output) = ("...".into(), String::new(), None);
            if let Some(error) = step.error.as_mut().filter(|error| error.kind == Kind::NotFound) {
                *error = Kind::Blocked.error("blocked: it reaches beyond what this agent may do");
            }
        }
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
    pub fn record_refusal(stored: &Stored, error: &Error) -> Result<()> {
        let Some(mut report) = store::read::<Self>(&stored.last_run_path())? else { return Ok(()) };
        report.stop(Status::Failed, Some(error.clone()));
        store::write(&stored.last_run_path(), &report)
    }

    /// Takes the steps that are left, and stops at the first that fails.
    pub(crate) fn take_steps(
        &mut self,
        program: &Program,
        consent: &Consent,
        keep_for: Option<&Stored>,
        context: &mut Context,
    ) -> Result<()> {
        let done = context.steps_done();
        if !done.iter().eq(self.steps.iter().take(done.len()).map(|step| &step.command)) {
            return Err(Kind::Failed.error("an earlier attempt ran some steps, and the routine has been changed since"));
        }
        self.steps[..done.len()].iter_mut().for_each(|step| step.status = Status::Done);
        for (n, (_, step)) in program.0.iter().enumerate().skip(done.len()) {
            let (report, mut delay) = (&mut self.steps[n], Duration::ZERO);
            match step {
                Step::Delay(time) => {
                    context.env.interrupt().sleep(*time);
                    delay = *time;
                }
                Step::Command(command) => {
                    let sensitivity = report.take(command, consent, context);
                    if keep_for.is_some() && !sensitivity.may_be_logged() {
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
    fn take(&mut self, command: &Invocation, consent: &Consent, context: &mut Context) -> access::Sensitivity {
        let response = command.run_within(consent, context);
        match response.value {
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
        response.metadata.sensitivity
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
