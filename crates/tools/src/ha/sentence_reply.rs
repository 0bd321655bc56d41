//! What `ha-ctl do` prints.

use command::Context;
use command::view::Results;
use hass::write::{Mode, Outcome, Row, WriteReport};
use kit::Error;
use output::{Report, View};
use sentences::{ListItem, Wording};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Reply {
    Action {
        actions: Vec<Action>,
        /// It is left out of a dry run, as is `text`.
        #[serde(skip_serializing_if = "Option::is_none")]
        results: Option<Vec<Row>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(skip)]
        view: View,
        #[serde(skip)]
        failure: Option<Box<Error>>,
    },
    Answer {
        text: String,
        entity_ids: Vec<String>,
    },
}

#[derive(Serialize)]
pub(super) struct Action {
    pub service: String,
    pub entity_ids: Vec<String>,
    pub data: Value,
}

impl Action {
    pub fn of(call: &hass::Call) -> Self {
        let entity_ids = call.entities().map(str::to_owned).collect();
        Self { service: call.service.to_string(), entity_ids, data: call.redacted().0.into() }
    }
}

impl Reply {
    pub fn answer(text: String, entity_ids: Vec<String>) -> Self {
        Self::Answer { text: with_full_stop(&text), entity_ids }
    }

    /// For what another command has done, or would do.
    pub fn of_commands(actions: Vec<Action>, text: &str, context: &Context) -> Self {
        let text = (context.options.mode == Mode::Send).then(|| with_full_stop(text));
        let planned = || actions.iter().map(|it| format!("would run {} {}\n", it.service, it.data)).collect();
        let view = View::Text(text.clone().unwrap_or_else(planned));
        Self::Action { actions, results: text.is_some().then(Vec::new), text, view, failure: None }
    }

    /// `asked` are the calls before the guard, which may leave some targets out.
    pub fn of_write(
        report: WriteReport,
        asked: Vec<Action>,
        items: &[ListItem],
        wording: &Wording,
        context: &Context,
    ) -> Self {
        let (failure, report) = (report.failure().map(Box::new), Results(report));
        if let Some(plan) = &report.0.plan {
            let actions = plan.calls().iter().map(Action::of).collect();
            return Self::Action { actions, results: None, text: None, view: report.view(), failure };
        }
        let sent = &context.metadata().calls;
        let actions = if sent.is_empty() { asked } else { sent.iter().map(Action::of).collect() };
        let results = &report.0.results;
        let is_verified = results.iter().all(|row| matches!(row.outcome, Outcome::Changed | Outcome::Unchanged));
        let sentences = if !items.is_empty() && is_verified {
            wording.list_changes(items)
        } else if wording.is_english() {
            report.spoken().unwrap_or_default()
        } else {
            wording.results(results)
        };
        let text = sentences.iter().map(|sentence| with_full_stop(sentence)).collect::<Vec<_>>().join(" ");
        let (view, is_sent) = (View::Text(text.clone()), context.options.mode == Mode::Send);
        Self::Action {
            actions,
            results: is_sent.then_some(report.0.results),
            text: is_sent.then_some(text),
            view,
            failure,
        }
    }
}

fn with_full_stop(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}

impl Report for Reply {
    fn view(&self) -> View {
        match self {
            Self::Action { view, .. } => view.clone(),
            Self::Answer { text, .. } => View::Text(text.clone()),
        }
    }

    fn failure(&self) -> Option<Error> {
        if let Self::Action { failure, .. } = self { failure.as_deref().cloned() } else { None }
    }
}
