//! Saving and deleting routines.

use std::path::PathBuf;

use access::Consent;
use clap::Args;
use hass::write::Mode;
use kit::text::count;
use kit::{Kind, Result, store};
use output::{Report, View};
use schedule::entries::EntryFile;
use schedule::job::Job;
use serde::Serialize;
use serde_json::Value;

use super::program::Program;
use super::run_arguments::Run;
use super::step::Step;
use super::store::{Routine, Routines, Stored};
use command::{Command, Context, Effect, Invocation, Trait};

/// Save a routine: steps that run one after another
#[derive(Args)]
#[command(after_help = r#"Steps:
  {"type": "scene", "target": "movie mode"}      a scene or script
  {"type": "ha", "cmd": "off \"All Lights\""}    an ha-ctl command
  {"type": "delay", "seconds": 2}
  {"type": "tts", "text": "Good night!"}
  {"type": "command", "cmd": "music-ctl pause"}  any other tool's command"#)]
pub(super) struct CreateRoutine {
    /// Its name
    name: String,
    /// The steps, as a JSON list
    #[arg(long, value_name = "JSON")]
    steps: String,
    /// What it is for
    #[arg(long)]
    description: Option<String>,
    /// Replace the routine of that name
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
pub(super) struct Changed {
    name: String,
    file: PathBuf,
    #[serde(skip)]
    done: String,
}

impl Command for CreateRoutine {
    const NAME: &str = "create-routine";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[Trait] = &[Trait::TakesCommands, Trait::HandsOn];
    type Output = Changed;

    fn run(self, context: &mut Context) -> Result<Changed> {
        let routines = Routines::new(&context.env);
        let Value::Array(steps) = super::parse_json("--steps", &self.steps)? else {
            return Err(Kind::Usage.error("--steps must be a JSON list").hint("routine-ctl create-routine --help"));
        };
        let file = routines.exactly(&self.name)?.map_or_else(|| routines.path_for(&self.name), |old| Ok(old.path))?;
        let mut routine =
            Routine { name: self.name.trim().to_owned(), description: self.description, steps, ..Routine::default() };
        let program = Program::of(&routine, &file, &routines, context.tools)?;
        for (number, step) in &program.0 {
            if let Step::Command(command) = step {
                command.authorise_as_step(context).map_err(|error| error.about(format!("step {number}")))?;
            }
        }
        validate_job(&program, context)?;

        let _lock = store::lock(&file)?;
        if let Some(old) = Routines::new(&context.env).exactly(&self.name)? {
            let old = old.routine?;
            if !self.force {
                return Err(super::exists(&format!("the routine {:?}", old.name), context));
            }
            (routine.description, routine.others) = (routine.description.or(old.description), old.others);
        }
        store::rewrite(&file, &routine)?;
        Ok(Changed {
            done: format!("Saved {}, with {}", routine.name, count(routine.steps.len(), "step")),
            name: routine.name,
            file,
        })
    }
}

/// Tries the steps on the house as it is. A bad value is refused; all else may be different when it runs, and is only said.
fn validate_job(program: &Program, context: &mut Context) -> Result<()> {
    if context.house().is_err() {
        return Ok(());
    }
    context.options.mode = Mode::DryRun;
    match context.in_one_go(|context| program.check(&Consent::Force, context)) {
        Ok(to_confirm) if to_confirm.is_empty() => {}
        Ok(to_confirm) => {
            context.note(format!("each run will need --force, for {}", kit::text::some_of(to_confirm.shown(), 6)))
        }
        Err(error) if error.kind == Kind::Usage => return Err(error),
        Err(error) => context.note(format!("it would not run now: {error}")),
    }
    Ok(())
}

/// Delete a routine
#[derive(Args)]
pub(super) struct DeleteRoutine {
    /// Its whole name
    name: String,
}

impl Command for DeleteRoutine {
    const NAME: &str = "delete-routine";
    const EFFECT: Effect = Effect::Writes;
    type Output = Changed;

    fn run(self, context: &mut Context) -> Result<Changed> {
        let routines = Routines::new(&context.env);
        let stored = routines.exactly(&self.name)?.ok_or_else(|| routines.missing(&self.name))?;
        let users = users_of(&stored, &routines, context);
        stored.delete()?;
        if !users.is_empty() {
            context.note(format!("these run it, and will now fail: {}", kit::text::some_of(users, 12)));
        }
        Ok(Changed { done: format!("Deleted {}", stored.stem), name: stored.stem, file: stored.path })
    }
}

/// The jobs and the other routines that run a routine.
fn users_of(stored: &Stored, routines: &Routines, context: &Context) -> Vec<String> {
    let runs_it = |command: &Invocation| {
        let run = command.arguments::<Run>();
        run.is_some_and(|run| routines.find(&run.name()).is_ok_and(|(found, _)| found.path == stored.path))
    };
    let jobs =
        EntryFile::<Job>::in_folder(&context.env.data_dir()).read().map(|entries| entries.all().0).unwrap_or_default();
    let jobs = jobs
        .into_iter()
        .filter(|(_, job)| context.tools.parse_nested(&job.command).is_ok_and(|command| runs_it(&command)));
    let is_its_step =
        |step: &Value| matches!(Step::read(step, context.tools), Ok(Step::Command(command)) if runs_it(&command));
    let others = routines.all().unwrap_or_default().iter();
    let others =
        others.filter(|other| other.routine.as_ref().is_ok_and(|routine| routine.steps.iter().any(is_its_step)));
    jobs.map(|(_, job)| format!("job {}", job.name.unwrap_or(job.id)))
        .chain(others.map(|other| format!("routine {}", other.stem)))
        .collect()
}

impl Report for Changed {
    fn view(&self) -> View {
        View::Text(self.done.clone())
    }
}
