//! One call of a tool, on a thread of its own and with the settings as they are now.

use std::collections::BTreeSet;

use hass::guard::Consent;
use kit::env::Env;
use kit::output::{self, AnyReport, Form};
use kit::{Error, Kind, Result};
use tools::{Context, Nobody, Parsed, Tool};

/// How many rows of a listing a model gets.
const ROWS: usize = 200;

/// A command line, which a person may have to agree to.
#[derive(Clone)]
pub(super) struct Call {
    pub tool: &'static Tool,
    pub words: Vec<String>,
}

pub(super) enum Outcome {
    /// What a command line would have printed.
    Ended { text: String, is_error: bool },
    /// Nothing has happened, and a person has to agree to these subjects first.
    Question { text: String, subjects: BTreeSet<String> },
}

impl Call {
    pub fn run(&self, env: Env, consent: &Consent) -> Outcome {
        let mut context = Context::new(env, Box::new(Nobody));
        let invocation = match self.tool.parse(self.tool.name, &self.words) {
            Ok(Parsed::Run(invocation)) => invocation,
            Ok(Parsed::Text(_)) => return Kind::Usage.error("an argument is missing").into(),
            Err(error) => return Error { hint: None, ..error }.into(),
        };
        let report = invocation.run_within(consent, &mut context);
        if let (Err(error @ Error { kind: Kind::NeedsConfirmation, .. }), Consent::None) = (&report, consent) {
            let subjects = invocation.awaited(&mut context);
            if !subjects.is_empty() {
                let (reason, all) =
                    (error.message.replace(". Nothing was sent", ""), kit::text::some_of(&subjects, 50));
                let text = format!("Allow `{}`?\nIt {reason}.\nYour answer covers: {all}", invocation.shown());
                return Outcome::Question { text, subjects };
            }
        }
        ended(report.as_deref().map_err(Clone::clone), context.notes)
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        ended(Err(error), Vec::new())
    }
}

fn ended(report: Result<&dyn AnyReport>, mut notes: Vec<String>) -> Outcome {
    let rendered = report.and_then(|report| Ok((output::render(report, Form::Pipe, Some(ROWS))?, report.failure())));
    let (mut rendered, mut error) = rendered.unwrap_or_else(|error| (Default::default(), Some(error)));
    if let Some(error) = error.as_mut().filter(|error| error.hint.as_ref().is_some_and(|hint| hint.contains("--force")))
    {
        error.hint = Some("no tool can override this, and another route is not wanted: tell the user".into());
    }
    notes.append(&mut rendered.notes);
    let text = rendered.text + &output::render_remarks(&notes, error.as_ref(), Form::Pipe);
    Outcome::Ended { text, is_error: error.is_some() }
}
