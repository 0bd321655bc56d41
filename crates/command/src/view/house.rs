//! How states and the results of writes look, in every tool that shows them.

use hass::guard::{Plan, Status};
use hass::write::{Outcome, Row, WriteReport};
use kit::Error;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use output::word;

/// A state, coloured by what it means.
pub fn state_cell(state: &str) -> Cell {
    Cell::from(state).tone(match state {
        "on" | "playing" | "home" | "locked" => Tone::Good,
        "open" | "opening" | "unlocked" => Tone::Warning,
        "unavailable" | "jammed" | "triggered" => Tone::Bad,
        "off" | "closed" | "idle" | "unknown" => Tone::Quiet,
        _ => Tone::Plain,
    })
}

/// The result of a write.
#[derive(Serialize)]
pub struct Results(pub WriteReport);

impl Report for Results {
    fn view(&self) -> View {
        let via = self.0.via.as_deref();
        match (&self.0.plan, &self.0.response) {
            (Some(plan), _) => plan_view(plan, &self.0.results),
            (None, Some(response)) if self.0.failure().is_none() => {
                View::Text(output::json(response, true).unwrap_or_default())
            }
            _ => Table::new(
                ["Entity", "Before", "After", "Outcome", "Detail"],
                self.0.results.iter().map(|row| cells(row, via)),
            )
            .into(),
        }
    }

    fn spoken(&self) -> Option<Vec<String>> {
        (self.0.plan.is_none() && self.0.response.is_none()).then(|| super::sentences::sentences(&self.0.results))
    }

    fn failure(&self) -> Option<Error> {
        self.0.failure()
    }
}

fn cells(row: &Row, via: Option<&str>) -> [Cell; 5] {
    let tone = match row.outcome {
        Outcome::Changed | Outcome::Moving | Outcome::Sent => Tone::Good,
        Outcome::Unchanged => Tone::Quiet,
        Outcome::Skipped | Outcome::Unconfirmed => Tone::Warning,
        Outcome::Failed => Tone::Bad,
    };
    let state = |state: &Option<String>| {
        let state = state.as_deref().unwrap_or_default();
        // The state of a scene or a button is the time of its last use, which is not worth showing here.
        let is_stamp = ["scene.", "button.", "input_button.", "tts.", "notify."]
            .iter()
            .any(|domain| row.subject().starts_with(domain));
        if is_stamp && state != "unavailable" { Cell::from(state).for_people("") } else { Cell::from(state) }
    };
    [
        row.subject().into(),
        state(&row.before).tone(Tone::Quiet),
        state(&row.after),
        Cell::from(word(row.outcome)).tone(tone),
        Cell::from(
            via.into_iter()
                .chain(Some(row.detail.as_str()).filter(|detail| !detail.is_empty()))
                .collect::<Vec<_>>()
                .join("; "),
        ),
    ]
}

/// `passed_over` are the targets that nothing would be sent to.
fn plan_view(plan: &Plan, passed_over: &[Row]) -> View {
    let needs_no_command =
        |entity: &str| passed_over.iter().any(|row| row.outcome == Outcome::Unchanged && row.subject() == entity);
    let calls = plan.calls().iter().filter_map(|call| {
        let entities: Vec<_> = call.entities().filter(|entity| !needs_no_command(entity)).collect();
        if entities.is_empty() && !call.targets.is_empty() {
            return None;
        }
        let data = if call.data.is_empty() {
            String::new()
        } else {
            output::json(&call.redacted().0, false).unwrap_or_default()
        };
        let words = [call.service.to_string(), entities.join(", "), data];
        Some([
            Cell::from("would send").tone(Tone::Quiet),
            words.join(" ").trim_end().replace("  ", " ").into(),
            Cell::default(),
        ])
    });
    let reach =
        plan.subjects().filter(|finding| finding.chain.len() > 1 || finding.status != Status::Free).map(|finding| {
            let (label, tone) = match finding.status {
                Status::Free => ("reaches".to_owned(), Tone::Quiet),
                Status::Blocked => (word(finding.status), Tone::Bad),
                status => (word(status), Tone::Warning),
            };
            let why =
                if matches!(finding.status, Status::Unseen | Status::Blocked) { finding.reason.as_str() } else { "" };
            [Cell::from(label).tone(tone), finding.chain.join(" -> ").into(), Cell::from(why).tone(Tone::Quiet)]
        });
    let passed_over = passed_over.iter().map(|row| {
        let label = if row.outcome == Outcome::Unchanged { "already so" } else { "cannot move" };
        [Cell::from(label).tone(Tone::Warning), row.subject().into(), Cell::from(&row.detail).tone(Tone::Quiet)]
    });
    Table::new(["Plan", "", ""], calls.chain(passed_over).chain(reach)).listing().into()
}
