//! How executions look.

use chrono::{DateTime, Utc};
use command::view::time_cell;
use kit::text::roughly;
use output::{Cell, Table, Tone};
use services::n8n::Execution;

const HEADER: [&str; 5] = ["Execution", "Workflow", "Status", "Started", "Took"];

pub(super) fn table<'a>(executions: impl IntoIterator<Item = &'a Execution>, now: DateTime<Utc>) -> Table {
    let row = |execution: &Execution| {
        let workflow = execution.workflow.as_ref().unwrap_or(&execution.workflow_id);
        cells(workflow, &execution.status, Some(execution), now)
    };
    Table::new(HEADER, executions.into_iter().map(row))
}

/// The same columns for a run of which n8n may keep no record.
pub(super) fn run_table(workflow: &str, status: &str, record: Option<&Execution>, now: DateTime<Utc>) -> Table {
    Table::new(HEADER, [cells(workflow, status, record, now)])
}

fn cells(workflow: &str, status: &str, record: Option<&Execution>, now: DateTime<Utc>) -> [Cell; 5] {
    let tone = match status {
        "success" => Tone::Good,
        "error" | "crashed" => Tone::Bad,
        _ => Tone::Warning,
    };
    let took = record.and_then(Execution::duration);
    [
        record.map(|record| Cell::from(&record.id)).unwrap_or_default(),
        workflow.into(),
        Cell::from(status).tone(tone),
        record.and_then(|record| record.started_at).map(|time| time_cell(time, now)).unwrap_or_default(),
        took.map(|took| Cell::from(format!("{:.3}", took.as_secs_f64())).for_people(roughly(took))).unwrap_or_default(),
    ]
}
