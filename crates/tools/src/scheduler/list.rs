use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, Tone, View, word};
use schedule::entries::EntryFile;
use schedule::job::Job;
use serde::Serialize;

use super::details::{Details, State};
use super::history::status_cell;
use super::jobs::JobAccess;

/// List the jobs, the next to run first
#[derive(Args)]
pub(super) struct List {}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Details>);

fn rows(context: &mut Context) -> Result<Vec<Details>> {
    let access = JobAccess::of(context)?;
    let entries = EntryFile::<Job>::in_folder(&context.env.data_dir()).read()?;
    let (mut jobs, errors) = entries.all();
    jobs.retain(|(_, job)| access.sees(job));
    let mut rows: Vec<_> =
        jobs.iter().map(|(_, job)| Details::with_runs(job, job.pause(&entries), context, 1)).collect();
    if !errors.is_empty() && !access.is_scoped {
        rows.extend(entries.invalid().iter().map(|entry| Details::of_invalid(entry, context)));
    }
    Ok(rows)
}

/// A sentence for each stored job that is switched on and cannot run.
pub fn invalid_jobs(context: &mut Context) -> Result<Vec<String>> {
    Ok(rows(context)?.iter().filter(|row| row.state == State::Invalid).filter_map(Details::remark).collect())
}

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        let mut rows = rows(context)?;
        context.note_all(rows.iter().filter_map(Details::remark));
        rows.sort_by_key(|row| (row.next.is_empty(), row.next.first().copied()));
        if rows.iter().any(|row| matches!(row.state, State::Active | State::Retrying)) {
            server::daemon::note_if_not_running(context);
        }
        Ok(Listing(rows))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let cells = |job: &Details| {
            let next = job.next.first().map_or_else(Cell::default, |next| next.cell());
            let state = Cell::from(word(job.state));
            let state = if job.state == State::Active { state.for_people("") } else { state.tone(Tone::Warning) };
            let name = Cell::from(job.name.as_deref().unwrap_or_default());
            [
                Cell::from(&job.id),
                name,
                state,
                next,
                Cell::from(&job.when),
                Cell::from(&job.command),
                job.last.map(status_cell).unwrap_or_default(),
            ]
        };
        Table::new(["Id", "Name", "State", "Next", "When", "Command", "Last"], self.0.iter().map(cells))
            .listing()
            .or_say("there are no jobs")
            .into()
    }
}
