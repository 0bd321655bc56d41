use clap::Args;
use command::{Command, Context, Effect, Invocation};
use kit::Result;
use routines::{RoutineName, Routines, Step, Stored};
use schedule::entries::EntryFile;
use schedule::job::Job;
use serde_json::Value;

use super::changed::Changed;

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
        stored.check_changed_by(context.caller())?;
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
        RoutineName::run_by(command)
            .is_some_and(|name| routines.find(&name).is_ok_and(|(found, _)| found.path == stored.path))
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
