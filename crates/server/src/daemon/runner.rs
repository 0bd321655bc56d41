//! Runs what the scheduler finds due. Each run gets a fresh context, so it sees the current settings.

use access::{Caller, Consent, Grant, Sensitivity};
use agent::channels::Recipient;
use chrono::TimeDelta;
use chrono_tz::Tz;
use hass::speech;
use kit::env::Env;
use kit::{Error, Kind, Result};
use modes::classifier::Classifier;
use output::{AnyReport, Form};
use schedule::engine::{Executor, JobAttempt, RunError};
use schedule::history::JobHistory;
use schedule::job::{Announce, Job};
use serde_json::json;
use skills::hooks::HookEvent;

use command::{Context, Effect, Invocation, Tools};

use crate::approvals::{self, Patience};

/// How much of a job's output is kept and announced, in characters.
const LONGEST_OUTPUT: usize = 2000;
const NOT_AGAIN_WITHIN: TimeDelta = TimeDelta::hours(6);
/// What models are taught to answer when they have nothing to say.
const SILENCE_WORDS: [&str; 2] = ["HEARTBEAT_OK", "NO_REPLY"];

/// Does what the scheduler's engine finds due.
pub struct JobRunner {
    env: Env,
    tools: Tools,
}

impl JobRunner {
    /// A runner of these tools' commands.
    pub fn new(env: &Env, tools: Tools) -> Self {
        Self { env: env.clone(), tools }
    }

    /// Tells the hooks that the daemon has started, and returns what they say.
    pub(super) fn announce_start(&self) -> Vec<String> {
        let mut context = self.context();
        context.tell_hooks(HookEvent::DaemonStart, json!({"pid": std::process::id()}));
        context.metadata().notes.clone()
    }

    fn context(&self) -> Context {
        Context::unattended(self.env.clone(), self.tools)
    }

    fn context_for_reminder(&self) -> Context {
        super::alert::context_for_message(self.env.clone(), self.tools, "reminder")
    }
}

impl Executor for JobRunner {
    fn speak(&self, text: &str, satellite: Option<&str>) -> Result<()> {
        self.context_for_reminder().say_at(text, satellite)?.failure().map_or(Ok(()), Err)
    }

    fn notify(&self, text: &str) -> Result<()> {
        let acted = self.context_for_reminder().act(|_| Ok(speech::persistent(text, None)))?;
        acted.failure().map_or(Ok(()), Err)
    }

    fn alert(&self, text: &str) -> Result<()> {
        super::alert::send(&self.env, self.tools, text)
    }

    fn run(&self, job: &Job, attempt: &JobAttempt) -> Result<Option<String>, Box<RunError>> {
        // The scheduler has no limits of its own, whoever has started it.
        let mut context =
            Context::unattended(self.env.for_caller(Caller::default().in_job(&job.id, &job.caller)), self.tools);
        if job.fade.is_some() {
            // `undo` passes over the steps of a fade.
            (context.options.command, context.options.run) =
                (vec!["schedule-ctl".into(), "fade".into()], String::new());
            return Ok(super::fade::step(job, &mut context)?);
        }
        context.begin_attempt(&job.id, attempt);
        run_job(job, &job.confirmed, &mut context).map(Some)
    }

    fn zone(&self) -> Result<Tz> {
        self.context().zone()
    }

    fn describe(&self, job: &Job) -> String {
        command::nested::shown_to_anyone(&job.command, self.tools)
    }

    fn label(&self, job: &Job) -> String {
        match self.tools.parse_nested(&job.command) {
            Ok(command) if command.tool.topic == Some(modes::Category::Home) => self.describe(job),
            _ => command::nested::shown(&job.command[..job.command.len().min(2)]),
        }
    }
}

/// Runs a job's command, announces how it went if the job says so, and returns its output in a line or a few.
/// That goes into the history, so it is empty if its label forbids logging.
/// It runs with the limits of both its author and whoever starts it.
pub fn run_job(job: &Job, grant: &Grant, context: &mut Context) -> Result<String, Box<RunError>> {
    // A job that another runs by hand is only a step of that one.
    let is_scheduled = context.scheduled.is_some() && !context.is_running_command();
    let caller = context.caller().in_job(&job.id, &job.caller);
    let is_by_model = caller.is_model();
    let is_shared = match &job.announce {
        Some(Announce::Channel(to)) => {
            let Recipient { address, messenger } = Recipient::new(&to.channel, &to.address)?;
            // A misled model could name any person, so it gets only those whom the settings list.
            if is_by_model {
                !messenger.is_listed(context.settings()?, &address)?
            } else {
                messenger.is_group(&address)
            }
        }
        _ => false,
    };
    let caller = if is_shared { caller.for_group() } else { caller };
    context.as_caller(caller, |context| run_and_announce(job, grant, is_scheduled, context))
}

fn run_and_announce(
    job: &Job,
    grant: &Grant,
    is_scheduled: bool,
    context: &mut Context,
) -> Result<String, Box<RunError>> {
    let consent = &Consent::Granted(grant.clone());
    let command = context.tools.parse_nested(&job.command);
    let is_turn = command.as_ref().is_ok_and(|command| command.entry.effect == Effect::Delegates);
    let patience = if is_scheduled { Patience::UntilExpiry } else { Patience::AsAsked };
    let (report, label) = match command.map(|command| approvals::run_within(&command, consent, patience, context)) {
        Ok(response) => (response.value, response.metadata.sensitivity),
        Err(error) => (Err(error), Sensitivity::Household),
    };
    let mut output = report.as_ref().map(|report| in_words(&**report, is_turn)).unwrap_or_default();
    if is_turn {
        output = without_silence_words(&output);
    }
    let mut failure = report.map_or_else(Some, |report| report.failure());
    if let Some(error) = failure
        .as_mut()
        .filter(|error| is_scheduled && error.kind == Kind::NeedsConfirmation && error.approval.is_none())
    {
        error.message += ". The job was not confirmed for this; to allow it, add the job again with --force";
    }
    let exit_code = command::hooks::exit_code(failure.as_ref());
    context.tell_hooks(HookEvent::JobRun, json!({"job": job.id, "name": job.name, "exit_code": exit_code}));

    let scheduled = if is_scheduled { context.scheduled.take() } else { None };
    let fail = |error: Error, context: &mut Context| {
        let retry_from = scheduled.as_ref().and_then(|run| run.retry_from(error.kind, context));
        Box::new(RunError { error, is_private: context.metadata().has_private_errors(), retry_from })
    };
    let failure = failure.map(|error| fail(error, context));
    let title = job.name.as_deref().unwrap_or("A scheduled job");
    // The owner's alert takes that route too.
    let is_alerted = scheduled.is_some() && job.announce == Some(Announce::Notify);
    let text = match &failure {
        Some(failed) if is_alerted || failed.retry_from.is_some() => None,
        Some(failed) if has_just_failed(job, &failed.error, context) => None,
        Some(failed) => Some(format!("{title} failed: {}", failed.error)),
        None if is_turn && job.announce == Some(Announce::Speech) => Some(language::markdown::spoken(&output)),
        None if is_turn => Some(output.clone()),
        None if output.is_empty() => Some(format!("{title} is done")),
        None => Some(job.name.iter().chain([&output]).cloned().collect::<Vec<_>>().join(": ")),
    };
    let text = text.filter(|text| !text.trim().is_empty());
    let text = text.map(|text| {
        if context.caller().is_shared() && context.caller().is_model() { for_a_group(&text, context) } else { text }
    });
    if let Some((route, text)) = job.announce.as_ref().zip(text) {
        let run = std::mem::take(&mut context.options.run);
        let announced = announcement(route, &text, context.tools).and_then(|mut command| {
            command.options.sensitivity = label;
            command.run_within(consent, context).value
        });
        context.options.run = run;
        if let (None, Some(mut error)) = (&failure, announced.map_or_else(Some, |report| report.failure())) {
            if !label.may_be_logged() && matches!(error.kind, Kind::Failed | Kind::Usage) {
                error.message = "it was refused, and the reason is not kept because it may quote private text".into();
            }
            return Err(fail(error.about("it ran, but could not be announced"), context));
        }
    }
    failure.map_or(Ok(if label.may_be_logged() { output } else { String::new() }), Err)
}

/// An answer without the lines that hold only a word for "nothing to say".
fn without_silence_words(answer: &str) -> String {
    let is_silence = |line: &str| {
        let word = line.trim_matches(|c: char| !c.is_alphanumeric());
        SILENCE_WORDS.iter().any(|silence| silence.eq_ignore_ascii_case(word))
    };
    let lines: Vec<_> = answer.lines().filter(|line| !is_silence(line)).collect();
    SILENCE_WORDS.iter().fold(lines.join("\n"), |text, word| text.replace(word, "")).trim().to_owned()
}

/// The text that a model's job may post to a group. It gets the same checks as the model's own answers there.
fn for_a_group(text: &str, context: &Context) -> String {
    if context.metadata().skills.is_empty() {
        Classifier::new(&context.env).redact(text)
    } else {
        "A skill has run. Its output is withheld here.".into()
    }
}

/// Whether the run before failed in the same way, not long ago. Nobody wants to hear of it every half hour.
fn has_just_failed(job: &Job, error: &Error, context: &Context) -> bool {
    let since = context.env.now() - NOT_AGAIN_WITHIN;
    let mut recent = JobHistory::in_folder(&context.env.data_dir()).newest_first().take_while(|run| run.due > since);
    job.announce.is_some() && recent.find(|run| run.job == job.id).is_some_and(|last| last.detail == error.message)
}

/// The command that announces `text`.
pub fn announcement(route: &Announce, text: &str, tools: Tools) -> Result<Invocation> {
    let words: &[&str] = match route {
        Announce::Speech => &["ha-ctl", "say", "--"],
        Announce::Notify => &["ha-ctl", "notify", "--"],
        Announce::To(service) => &["ha-ctl", "notify", &format!("--to={service}"), "--"],
        Announce::Channel(to) => &["agent-ctl", "post", "--", &format!("{}:{}", to.channel, to.address)],
    };
    tools.parse_nested(&words.iter().chain([&text]).map(|word| (*word).to_owned()).collect::<Vec<_>>())
}

/// A report as text to announce. Rows become sentences, and the assistant's answer keeps its lines.
fn in_words(report: &dyn AnyReport, is_prose: bool) -> String {
    let rendered = output::render(report, Form::Words, None).unwrap_or_default();
    let lines: Vec<_> = rendered.text.lines().map(str::to_owned).chain(rendered.notes).collect();
    let text = lines.join(if is_prose { "\n" } else { ". " });
    match text.char_indices().nth(LONGEST_OUTPUT) {
        Some((end, _)) => format!("{}, and more", &text[..end]),
        None => text,
    }
}
