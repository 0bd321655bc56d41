use access::{Caller, Consent};
use clap::Args;
use command::{Command, Context, Effect, Trait};
use hass::write::Mode;
use kit::text::count;
use kit::{Kind, Result, store};
use routines::{Program, Routine, Routines, Step};
use serde_json::Value;

use super::changed::Changed;
use super::shared::{exists, parse_json};

/// This keeps one key from filling the folder that is read whenever a routine is looked up.
const MOST_ROUTINES_OF_KEY: usize = 64;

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

impl Command for CreateRoutine {
    const NAME: &str = "create-routine";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[Trait] = &[Trait::TakesCommands, Trait::RunsLaterAsCaller];
    type Output = Changed;

    fn run(self, context: &mut Context) -> Result<Changed> {
        let routines = Routines::new(&context.env);
        let Value::Array(steps) = parse_json("--steps", &self.steps)? else {
            return Err(Kind::Usage.error("--steps must be a JSON list").hint("routine-ctl create-routine --help"));
        };
        let file = routines.exactly(&self.name)?.map_or_else(|| routines.path_for(&self.name), |old| Ok(old.path))?;
        let (name, description) = (self.name.trim().to_owned(), self.description);
        // The owner's routine stays the owner's, even if a hook or a satellite had a part in saving it.
        let caller = if context.caller().is_agent() { context.caller().as_author() } else { Caller::default() };
        let mut routine = Routine { name, description, steps, caller, ..Routine::default() };
        let program = Program::of(&routine, &file, &routines, context.tools)?;
        for (number, step) in &program.0 {
            if let Step::Command(command) = step {
                command.authorise_as_step(context).map_err(|error| error.about(format!("step {number}")))?;
            }
        }
        try_steps(&program, context)?;

        let _lock = store::lock(&file)?;
        if let Some(old) = Routines::new(&context.env).exactly(&self.name)? {
            old.check_changed_by(context.caller())?;
            let old = old.routine?;
            if !self.force {
                return Err(exists(&format!("the routine {:?}", old.name), context));
            }
            (routine.description, routine.others) = (routine.description.or(old.description), old.others);
        } else if let Some(key) = context.caller().key() {
            check_room_for(key, &Routines::new(&context.env))?;
        }
        store::rewrite(&file, &routine)?;
        Ok(Changed {
            done: format!("Saved {}, with {}", routine.name, count(routine.steps.len(), "step")),
            name: routine.name,
            file,
        })
    }
}

fn check_room_for(key: &str, routines: &Routines) -> Result<()> {
    let own = routines.all()?.iter().filter(|stored| stored.author().key() == Some(key));
    if own.count() >= MOST_ROUTINES_OF_KEY {
        let error = Kind::Blocked.error(format!("blocked: a key has at most {MOST_ROUTINES_OF_KEY} routines"));
        return Err(error.hint("delete one; see `routine-ctl list-routines`"));
    }
    Ok(())
}

/// Dry-runs the steps. A bad value is an error. Any other problem may be gone when the routine runs, so it is only a note.
fn try_steps(program: &Program, context: &mut Context) -> Result<()> {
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
