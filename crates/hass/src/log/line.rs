//! One line of the action log.

use std::collections::BTreeMap;

use chrono::{DateTime, FixedOffset};
use kit::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::outcome::Row;
use crate::model::scene_state::Change;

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
    /// The run that this write undoes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
}
