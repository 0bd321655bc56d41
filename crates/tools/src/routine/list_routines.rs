use clap::Args;
use command::{Command, Context, Effect, Tools};
use kit::Result;
use kit::env::Env;
use output::{Cell, Report, Table, Tone, View};
use routines::{Program, Routine, Routines, Stored};
use serde::Serialize;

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
