//! A request as the commands show it.

use access::Caller;
use chrono_tz::Tz;
use command::time::Timestamp;
use kit::Error;
use output::{Cell, Report, Table, Tone, View, word};
use serde::Serialize;
use server::approvals::{Ending, Request, State};

/// Whether `caller` may see a request. An agent sees only its own.
pub fn is_shown_to(request: &Request, caller: &Caller) -> bool {
    !caller.is_agent() || request.is_from(caller)
}

#[derive(Serialize)]
pub struct Shown {
    pub id: String,
    pub state: State,
    pub asked_by: String,
    pub actions: Vec<String>,
    command: String,
    pub created: Timestamp,
    expires: Timestamp,
    sent_to: Vec<String>,
    problems: Vec<String>,
    answered_by: Option<String>,
    result: Option<Ending>,
    /// The error to end the command with.
    #[serde(skip)]
    pub failure: Option<Error>,
}

impl Shown {
    pub fn of(request: Request, zone: Tz) -> Self {
        Self {
            asked_by: request.asker(),
            id: request.id,
            state: request.state,
            actions: request.actions,
            command: request.command,
            created: Timestamp::new(request.created, zone),
            expires: Timestamp::new(request.expires, zone),
            sent_to: request.sent_to.unwrap_or_default(),
            problems: request.problems,
            answered_by: request.answered_by,
            result: request.ending,
            failure: None,
        }
    }

    pub fn state_cell(&self) -> Cell {
        Cell::from(word(self.state)).tone(match self.state {
            State::Pending => Tone::Warning,
            State::Approved => Tone::Good,
            State::Denied | State::Expired => Tone::Quiet,
        })
    }
}

impl Report for Shown {
    fn view(&self) -> View {
        let mut fields = vec![("id", Cell::from(&self.id)), ("state", self.state_cell())];
        fields.extend([("asked by", Cell::from(&self.asked_by)), ("asked", self.created.cell())]);
        fields.extend(self.actions.iter().map(|action| ("action", Cell::from(action))));
        fields.extend((!self.command.is_empty()).then(|| ("its command", Cell::from(&self.command).tone(Tone::Quiet))));
        fields.extend(self.sent_to.iter().map(|route| ("sent to", Cell::from(route))));
        fields.extend(self.problems.iter().map(|problem| ("problem", Cell::from(problem).tone(Tone::Bad))));
        fields.extend((self.state == State::Pending).then(|| ("expires", self.expires.cell())));
        fields.extend(self.answered_by.iter().map(|name| ("answered by", Cell::from(name))));
        if let Some(Ending { output, error }) = &self.result {
            fields.extend(output.lines().map(|line| ("result", Cell::from(line.replace('\t', " ").trim_end()))));
            fields.extend(error.iter().map(|error| ("failed", Cell::from(&error.message).tone(Tone::Bad))));
        }
        Table::fields(fields).into()
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }
}
