use chrono_tz::Tz;
use clap::Args;
use command::time::Timestamp;
use command::{Command, Context, Effect, ZoneOption};
use kit::Result;
use language::names::fold;
use output::{Cell, Report, Table, Tone, View, word};
use schedule::history::{self, RunRecord, RunStatus};
use serde::Serialize;

use super::jobs::{JobAccess, file, find};

/// Show the latest runs, and those that were skipped
#[derive(Args)]
pub(super) struct History {
    /// Only the job with this id or name
    job: Option<String>,
    /// How many
    #[arg(long, default_value = "20", value_name = "N")]
    limit: usize,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Runs(Vec<Row>);

#[derive(Serialize)]
struct Row {
    job: String,
    name: String,
    due: Timestamp,
    status: RunStatus,
    detail: String,
}

impl Runs {
    pub fn of(records: impl IntoIterator<Item = RunRecord>, zone: Tz) -> Self {
        let row = |RunRecord { job, name, due, status, detail }| Row {
            job,
            name,
            due: Timestamp::new(due, zone),
            status,
            detail,
        };
        Self(records.into_iter().map(row).collect())
    }
}

impl Command for History {
    const NAME: &str = "history";
    const EFFECT: Effect = Effect::Reads;
    type Output = Runs;

    fn run(self, context: &mut Context) -> Result<Runs> {
        let access = JobAccess::of(context)?;
        let (jobs, _) = if access.is_scoped { file(context).read()?.all() } else { Default::default() };
        let is_seen = |id: &str| !access.is_scoped || jobs.iter().any(|(_, job)| job.id == id && access.sees(job));
        let is_meant = |record: &RunRecord| {
            is_seen(&record.job)
                && self.job.as_ref().is_none_or(|text| record.job == text.trim() || fold(&record.name) == fold(text))
        };
        let mut all = history::JobHistory::in_folder(&context.env.data_dir()).newest_first().filter(is_meant);
        let mut records: Vec<_> = all.by_ref().take(self.limit).collect();
        if all.next().is_some() {
            context.note(format!("these are the latest {}; --limit shows more", records.len()));
        }
        if let Some(text) = self.job.as_ref().filter(|_| records.is_empty()) {
            find(&file(context).read()?, text, &access)?;
        }
        if context.caller().is_outsider() {
            withhold_details(&mut records, context)?;
        }
        records.reverse();
        Ok(Runs::of(records, self.zone.for_showing(context)))
    }
}

/// Removes free text, output and errors from the runs of every job that no outsider has added.
fn withhold_details(records: &mut [RunRecord], context: &mut Context) -> Result<()> {
    let (jobs, _) = super::jobs::file(context).read()?.all();
    let is_outsiders = |id: &str| jobs.iter().any(|(_, job)| job.id == id && job.caller.is_outsider());
    let mut withheld = 0;
    for record in records.iter_mut().filter(|record| !is_outsiders(&record.job)) {
        // Format version 1 named a job after its whole command line.
        let words = kit::text::split_words(&record.name).unwrap_or_default();
        if context.tools.parse_nested(&words).is_ok() {
            record.name = command::nested::shown_to_anyone(&words, context.tools);
        }
        if !record.detail.is_empty() && matches!(record.status, RunStatus::Done | RunStatus::Failed) {
            record.detail.clear();
            withheld += 1;
        }
    }
    if withheld > 0 {
        let runs = kit::text::count(withheld, "run");
        context.note(format!("the output of {runs} is withheld from this caller; see `schedule-ctl failures`"));
    }
    Ok(())
}

pub(super) fn status_cell(status: RunStatus) -> Cell {
    Cell::from(word(status)).tone(match status {
        RunStatus::Done => Tone::Good,
        RunStatus::Failed => Tone::Bad,
        RunStatus::Started | RunStatus::Interrupted | RunStatus::Skipped => Tone::Warning,
    })
}

impl Report for Runs {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            [
                row.due.cell(),
                Cell::from(&row.job),
                Cell::from(&row.name),
                status_cell(row.status),
                Cell::from(&row.detail),
            ]
        };
        Table::new(["Due", "Job", "What", "Status", "Detail"], self.0.iter().map(cells)).listing().into()
    }
}
