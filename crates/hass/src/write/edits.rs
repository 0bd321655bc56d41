//! The end of the write path for an edit: record, apply, log.

use kit::{Error, Kind, Result};

use super::results::WriteReport;
use crate::edit::apply::{Ending, apply};
use crate::edit::{Changes, Record};
use crate::guard::Permitted;
use crate::log::{Line, Writer};
use crate::model::outcome::{Outcome, Row};
use crate::{House, ScopeRule};

impl House {
    /// Tells the guard each agent's part of the house, so that it refuses the edits that would add to one.
    pub fn set_agent_scopes(&mut self, scopes: Vec<(String, ScopeRule)>) {
        self.rules.agent_scopes = scopes;
    }

    /// Makes the permitted `changes`, and logs them as `line`.
    pub(super) fn send_edit(
        &mut self,
        permit: Permitted<'_>,
        changes: &Changes,
        mut line: Line,
        mut log: Writer,
        mut report: WriteReport,
    ) -> Result<WriteReport> {
        let journal = self.log.journal.clone();
        let id = format!("{:016x}", self.clock.now().timestamp_micros());
        let (house, run) = (line.house.clone(), line.run.clone());
        let mut record = Record { id, house, run, changes: changes.clone(), is_finished: false };
        let _lock = journal.begin(&record)?;
        line.edit = Some(record.id.clone());
        log.record_pending(|| {
            let results = rows(changes, Outcome::Unconfirmed, Some("it was cut short"));
            WriteReport { results, ..WriteReport::default() }.logged_as(line.clone())
        })?;

        // What is known of the house is about to be out of date.
        self.session = None;
        let stored = match apply(self, permit, &mut record.changes) {
            Ending::Done => {
                report.results = rows(&record.changes, Outcome::Changed, None);
                self.last_run.clone_from(&line.run);
                journal.finish(&record)
            }
            Ending::TakenBack(error) => {
                report.results = rows(
                    changes,
                    Outcome::Failed,
                    Some(&format!("{}. Nothing was changed", error.message.trim_end_matches('.'))),
                );
                report.results.truncate(1);
                let hint = error.hint.clone().unwrap_or_else(|| "mend that, and run the command again".into());
                report.refusal = Some(Error { hint: Some(hint), ..error });
                // A line without a run is one that `undo` passes over.
                (line.run, line.edit) = (String::new(), None);
                journal.close(&record)
            }
            Ending::Stuck(error) => {
                let detail = format!("{}. It may be half done", error.message);
                report.results = rows(changes, Outcome::Failed, Some(&detail));
                report.results.truncate(1);
                report.refusal = Some(Kind::Unconfirmed.error(detail).hint("`ha-ctl undo` takes back what was done"));
                Ok(())
            }
        };
        let line = report.logged_as(line);
        report.notes.extend([stored, log.append(line)].into_iter().filter_map(Result::err).map(|error| error.message));
        Ok(report)
    }
}

/// A row for the rename, and one for each document.
fn rows(changes: &Changes, outcome: Outcome, detail: Option<&str>) -> Vec<Row> {
    let row = |subject: &str, done: &str| Row {
        entity_id: crate::id::normalise(subject),
        name: subject.to_owned(),
        before: None,
        after: None,
        outcome,
        detail: detail.unwrap_or(done).to_owned(),
    };
    let mut rows = Vec::new();
    if let Some(rename) = &changes.rename {
        rows.push(row(&rename.from, &format!("renamed to {}", rename.to)));
        if detail.is_none() {
            let files = rename.settings.iter().chain(&rename.stores).filter_map(|path| path.file_name()?.to_str());
            rows.extend(files.map(|file| row(&format!("our file {file}"), "updated")));
        }
    }
    for edit in &changes.edits {
        let done = match (&edit.before, &edit.after) {
            (None, _) => "created",
            (_, None) => "deleted",
            _ => "updated",
        };
        rows.push(row(&edit.subject, done));
    }
    rows
}
