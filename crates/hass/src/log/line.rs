//! One line of the action log.

use std::collections::BTreeMap;

use chrono::{DateTime, FixedOffset};
use kit::Error;
use kit::clock::Clock;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::free_text::{self, BLANK, blank_free_text};
use crate::model::outcome::Row;
use crate::model::scene_state::Change;
use crate::model::secrets;

/// What a line records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The guard said no.
    Refused,
    /// A person has agreed, and the calls are about to leave.
    Confirmed,
    /// The calls have left, and this is what was seen.
    #[default]
    Write,
}

/// One line.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Line {
    /// When it was written.
    #[serde(serialize_with = "kit::text::rfc3339")]
    pub time: DateTime<FixedOffset>,
    /// What it records.
    pub event: Event,
    /// The run that it belongs to: one command, or one routine. Empty for what `undo` passes over.
    pub run: String,
    /// Whether the run has written before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// Who asked. Format version 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<access::Requester>,
    /// Who approved it, if the owner was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// The address of the house.
    pub house: String,
    /// The command line, without secrets.
    pub command: String,
    /// The calls, without secrets.
    pub calls: Value,
    /// What became of each entity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Row>,
    /// The refusal or failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What `undo` needs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub changes: BTreeMap<String, Change>,
    /// For an edit, the id of its record in the journal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edit: Option<String>,
    /// The run that this write undoes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// Whether its free text comes from a private store, and so is left out of the file.
    #[serde(skip)]
    pub is_private: bool,
}

impl Line {
    /// The line as it is written: with the time, and without private text.
    pub(super) fn stamped(self, clock: Clock) -> Self {
        let line = Self { time: clock.now().into(), ..self };
        if line.is_private { line.without_free_text() } else { line }
    }

    /// The line without what people or models wrote into it, such as a message or a to-do item.
    pub(super) fn without_free_text(mut self) -> Self {
        if !blank_free_text(&mut self.calls) {
            return self;
        }
        let name: Vec<_> = self.command.split(' ').take(2).collect();
        self.command = format!("{} {BLANK}", name.join(" "));
        for row in &mut self.results {
            row.detail.clear();
            if free_text::holds_text(row.subject()) {
                (row.before, row.after) = (None, None);
            }
        }
        // A server's error may repeat what it was sent.
        self.error = self.error.map(|error| error.kind.error(BLANK));
        self
    }

    /// Format version 1 logged the secrets in a server's errors.
    pub(super) fn without_secrets(mut self) -> Self {
        let Some(error) = &mut self.error else { return self };
        error.message = secrets::without(&error.message, &[]);
        for row in &mut self.results {
            row.detail = secrets::without(&row.detail, &[]);
        }
        self
    }

    /// Whether its free text has been left out.
    pub fn has_blanks(&self) -> bool {
        self.command.ends_with(BLANK)
    }
}
