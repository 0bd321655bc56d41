//! How executions look.

use kit::text::roughly;
use output::{Cell, Table, Tone};
use services::n8n::Execution;

use command::view::time_cell;

const HEADER: [&str; 5] = ["Execution", "Workflow", "Status", "Started", "Took"];

pub(super) fn table<'a>(executions: impl IntoIterator<Item = &'a Execution>) -> Table {
    let row = |execution: &Execution| {
        let workflow = execution.workflow.as_ref().unwrap_or(&execution.workflow_id);
        cells(workflow, &execution.status, Some(execution))
    };
    Table::new(HEADER, executions.into_iter().map(row))
}

/// The same columns for a run of which n8n may keep no record.
pub(super) fn run_table(workflow: &str, status: &str, record: Option<&Execution>) -> Table {
    Table::new(HEADER, [cells(workflow, status, record)])
}

fn cells(workflow: &str, status: &str, record: Option<&Execution>) -> [Cell; 5] {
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
        record.and_then(|record| record.started_at).map(time_cell).unwrap_or_default(),
        took.map(|took| Cell::from(format!("{:.3}", took.as_secs_f64())).for_people(roughly(took))).unwrap_or_default(),
    ]
}
