//! The result of one check.

use output::{Cell, Tone};
use serde::Serialize;

#[derive(Serialize)]
pub struct Check {
    pub check: &'static str,
    pub status: Status,
    pub detail: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    /// Things work, but less well than they could.
    Warning,
    Fault,
    /// An earlier fault keeps it from being checked.
    Skipped,
}

impl Status {
    pub fn of(self, check: &'static str, detail: impl Into<String>) -> Check {
        Check { check, status: self, detail: detail.into(), remedy: None }
    }

    pub fn cell(self) -> Cell {
        match self {
            Self::Ok => Cell::from("ok").tone(Tone::Good),
            Self::Warning => Cell::from("warning").tone(Tone::Warning),
            Self::Fault => Cell::from("fault").tone(Tone::Bad),
            Self::Skipped => Cell::from("skipped").tone(Tone::Quiet),
        }
    }
}

impl Check {
    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}
