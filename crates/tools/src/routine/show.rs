use clap::Args;
use command::{Command, Context, Effect};
use kit::{Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use routines::{Program, Routines, RunReport, Step};
use serde::Serialize;
use serde_json::Value;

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
        let program = Program::stored(&stored, &routines, context.tools);
        let mut last_detached_run = RunReport::last_detached(&stored, context.env.now());
        if context.is_scoped()? && !context.caller().is_same_agent(&stored.author()) {
            return Err(
                Kind::Blocked.error("blocked: its steps may name what is outside this agent's part of the house")
            );
        }
        if context.is_scoped()? {
            last_detached_run.iter_mut().for_each(RunReport::withhold_open_steps);
        }
        let problem = program.err();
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
        if let Some(report) = &self.last_detached_run {
            let ago = kit::text::roughly((self.now - report.started).to_std().unwrap_or_default());
            views.extend([View::Text(format!("\nThe last detached run began {ago} ago:")), report.view()]);
        }
        View::Stack(views)
    }
}
