use clap::Args;
use kit::env::Env;
use kit::{Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use serde_json::Value;

use super::program::Program;
use super::run::RunReport;
use super::step::Step;
use super::store::{Routine, Routines, Stored};
use command::{Command, Context, Effect, Tools};

/// List the routines
#[derive(Args)]
pub(super) struct ListRoutines {}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    name: String,
    steps: usize,
    description: Option<String>,
    /// `valid` or `invalid`.
    state: &'static str,
    /// Why it is invalid.
    problem: Option<String>,
}

fn rows(env: &Env, tools: Tools) -> Result<Vec<Row>> {
    let routines = Routines::new(env);
    let row = |stored: &Stored| {
        let problem = Program::stored(stored, &routines, tools).err().map(|error| error.message);
        let routine = stored.routine.clone().unwrap_or(Routine { name: stored.stem.clone(), ..Routine::default() });
        let state = if problem.is_some() { "invalid" } else { "valid" };
        Row { name: routine.name, steps: routine.steps.len(), description: routine.description, state, problem }
    };
    Ok(routines.all()?.iter().map(row).collect())
}

impl Row {
    fn remark(&self) -> Option<String> {
        Some(format!("routine {} is invalid: {}", self.name, self.problem.as_ref()?))
    }
}

/// A sentence for each stored routine that cannot run.
pub fn invalid_routines(env: &Env, tools: Tools) -> Result<Vec<String>> {
    Ok(rows(env, tools)?.iter().filter_map(Row::remark).collect())
}

impl Command for ListRoutines {
    const NAME: &str = "list-routines";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let rows = rows(&context.env, context.tools)?;
        context.note_all(rows.iter().filter_map(Row::remark));
        Ok(Listing(rows))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            let about = match &row.problem {
                Some(problem) => Cell::from(format!("invalid: {problem}")).tone(Tone::Bad),
                None => Cell::from(row.description.as_deref().unwrap_or_default()),
            };
            [Cell::from(&row.name), Cell::from(row.steps.to_string()), about]
        };
        Table::new(["Routine", "Steps", "About"], self.0.iter().map(cells))
            .listing()
            .or_say("there are no routines")
            .into()
    }
}

/// Show a routine's steps, and how its last detached run went
#[derive(Args)]
pub(super) struct Show {
    /// Its name
    #[arg(required = true)]
    name: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Shown {
    name: String,
    description: Option<String>,
    steps: Vec<Value>,
    last_detached_run: Option<RunReport>,
    /// Each step as a command line, or why it is none.
    #[serde(skip)]
    lines: Vec<Result<String>>,
    #[serde(skip)]
    now: chrono::DateTime<chrono::Utc>,
}

impl Command for Show {
    const NAME: &str = "show";
    const EFFECT: Effect = Effect::Reads;
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        let routines = Routines::new(&context.env);
        let (stored, _) = routines.find(&self.name.join(" "))?;
        let problem = Program::stored(&stored, &routines, context.tools).err();
        let last_detached_run = RunReport::last_detached(&stored);
        let mut routine = stored.routine?;
        let is_public =
            |step: &Value| Step::read(step, context.tools).is_ok_and(|step| step.shown() == step.shown_to_outsiders());
        if context.caller().is_outsider() && !routine.steps.iter().all(is_public) {
            return Err(Kind::Blocked.error("blocked: its steps may hold memories, and are withheld from this reader"));
        }
        context.note_all(problem.map(|problem| format!("it is invalid, and does not run: {problem}")));
        for command in routine.steps.iter_mut().filter_map(|step| step.get_mut("cmd")) {
            let words = kit::text::split_words(command.as_str().unwrap_or_default()).unwrap_or_default();
            let redacted = hass::secrets::redact_words(&words);
            if redacted != words {
                *command = kit::text::command_line(redacted).into();
            }
        }
        let lines = routine.steps.iter().map(|step| Ok(Step::read(step, context.tools)?.shown())).collect();
        let now = context.env.now();
        Ok(Shown {
            lines,
            now,
            name: routine.name,
            description: routine.description,
            steps: routine.steps,
            last_detached_run,
        })
    }
}

impl Report for Shown {
    fn view(&self) -> View {
        let cells = |(n, line): (usize, &Result<String>)| {
            let shown = line.as_ref().map_or_else(|error| Cell::from(&error.message).tone(Tone::Bad), Cell::from);
            [Cell::from((n + 1).to_string()), shown]
        };
        let mut views = vec![Table::new(["Step", "Command"], self.lines.iter().enumerate().map(cells)).into()];
        if let Some(ran) = &self.last_detached_run {
            let ago = kit::text::roughly((self.now - ran.started).to_std().unwrap_or_default());
            views.extend([View::Text(format!("\nThe last detached run began {ago} ago:")), ran.view()]);
        }
        View::Stack(views)
    }
}
