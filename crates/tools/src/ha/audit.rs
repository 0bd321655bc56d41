use clap::Args;
use command::view::cut;
use command::{Command, Context, Effect, Trait};
use editing::audit::{self, Kind, Problem};
use kit::Result;
use output::{Cell, Report, Table, Tone, View, word};
use serde::Serialize;

use crate::edits;

/// List what is broken in the house, worst first, each with what mends it
#[derive(Args)]
pub(super) struct Audit {
    /// Only the worst N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Problems(Vec<Problem>);

impl Command for Audit {
    const NAME: &str = "audit";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Problems;

    fn run(self, context: &mut Context) -> Result<Problems> {
        let (now, _spinner) = (context.env.now(), edits::spinner(context, "checking the house"));
        let (is_admin, mut problems) =
            context.with_facts(|facts| Ok((facts.is_admin(), audit::problems(facts, now)?)))?;
        if !is_admin {
            context.note("automations and scripts were not looked into: that needs the token of an admin");
        }
        if !edits::may_see_configurations(context)? {
            // The server's errors quote the values that it has refused.
            for problem in problems.iter_mut().filter(|problem| problem.kind == Kind::FailedAutomation) {
                problem.detail = "it is not loaded, cannot be triggered, or failed at its last run".into();
                problem.hint = "ask the owner to run `ha-ctl audit`".into();
            }
        }
        if let Some(record) = edits::interrupted(context)? {
            let detail = format!("this was cut short, and may be half done: {}", record.changes.summary);
            problems
                .insert(0, Problem::new(Kind::InterruptedEdit, "edit", detail, "run it again, or: ha-ctl undo".into()));
        }
        cut(&mut problems, self.limit, context);
        Ok(Problems(problems))
    }
}

impl Report for Problems {
    fn view(&self) -> View {
        let cells = |problem: &Problem| {
            let tone = if problem.kind <= Kind::Unavailable { Tone::Bad } else { Tone::Warning };
            let hint = Cell::from(&problem.hint).tone(Tone::Quiet);
            [Cell::from(word(problem.kind)).tone(tone), Cell::from(&problem.subject), Cell::from(&problem.detail), hint]
        };
        let table = Table::new(["Problem", "Subject", "Detail", "To mend it"], self.0.iter().map(cells));
        table.listing().or_say("nothing was found to be broken").into()
    }
}
