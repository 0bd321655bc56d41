//! The result of an edit.

use command::view::Results;
use hass::write::{Outcome, Row, WriteReport};
use kit::Error;
use output::{Cell, Report, Table, Tone, View, word};
use serde::Serialize;

/// A write's result, with the diff if it was an edit.
#[derive(Serialize)]
pub(crate) struct Edited {
    #[serde(flatten)]
    pub results: Results,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl Edited {
    /// The result when `subject` is as asked already.
    pub fn unchanged(subject: &str) -> Self {
        let (entity_id, name) = (hass::id::normalise(subject), subject.to_owned());
        let row =
            Row { entity_id, name, before: None, after: None, outcome: Outcome::Unchanged, detail: String::new() };
        let mut report = WriteReport::default();
        report.results.push(row);
        Self { results: Results(report), diff: Some(String::new()) }
    }

    /// Whether the edit was made.
    pub fn is_done(&self) -> bool {
        self.results.0.plan.is_none() && self.results.0.failure().is_none()
    }
}

impl Report for Edited {
    fn view(&self) -> View {
        let Some(diff) = &self.diff else { return self.results.view() };
        let cells = |row: &Row| {
            let tone = if row.outcome == Outcome::Changed { Tone::Good } else { Tone::Quiet };
            [row.subject().into(), Cell::from(word(row.outcome)).tone(tone), Cell::from(&row.detail)]
        };
        let below = match &self.results.0.plan {
            Some(_) => self.results.view(),
            None if !self.is_done() => return View::Text(String::new()),
            None => Table::new(["Item", "Outcome", "Detail"], self.results.0.results.iter().map(cells)).into(),
        };
        View::Stack(vec![View::Text(diff.clone()), below])
    }

    fn spoken(&self) -> Option<Vec<String>> {
        self.results.spoken().filter(|_| self.diff.is_none())
    }

    fn failure(&self) -> Option<Error> {
        self.results.failure()
    }
}
