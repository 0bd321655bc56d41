//! What running a command returns.

use std::collections::BTreeSet;

use access::{Grant, Sensitivity};
use hass::Call;
use kit::{Error, Result};
use modes::Category;
use output::AnyReport;

/// A command's value, with all that its caller has to know about it.
pub struct Response {
    /// The value, or why there is none.
    pub value: Result<Box<dyn AnyReport>>,
    /// What the command noted, read and changed. It is there after a failure too.
    pub metadata: Metadata,
}

impl Response {
    /// The error that the command ends with. A value may hold one too, such as a lock that has jammed.
    pub fn failure(&self) -> Option<Error> {
        match &self.value {
            Ok(report) => report.failure(),
            Err(error) => Some(error.clone()),
        }
    }
}

/// What a command noted, read and changed, with the commands that it ran.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    /// Remarks for stderr.
    pub notes: Vec<String>,
    /// The highest label of what it has read.
    pub sensitivity: Sensitivity,
    /// What its output is about, for the privacy mode.
    pub topics: BTreeSet<Category>,
    /// The skills whose scripts have run.
    pub skills: Vec<String>,
    /// The calls that it has sent to the house.
    pub calls: Vec<Call>,
    /// How many writes may have left, to the house or anywhere else.
    pub writes: usize,
    /// What a person has to agree to before it can be carried out.
    pub needed_grant: Grant,
    /// The tools whose commands it has checked for running later.
    pub checked_tools: BTreeSet<&'static str>,
    /// A picture for a model that can look at one: its media type and its bytes.
    pub picture: Option<(String, Vec<u8>)>,
    /// The status to end with, for a command that hands on another program's.
    pub exit_status: Option<u8>,
}

impl Metadata {
    /// Adds the metadata of a nested command, so that its label reaches the outermost caller.
    pub(crate) fn absorb(&mut self, nested: Self) {
        self.notes.extend(nested.notes);
        self.sensitivity = self.sensitivity.max(nested.sensitivity);
        self.topics.extend(nested.topics);
        self.skills.extend(nested.skills);
        self.calls.extend(nested.calls);
        self.writes += nested.writes;
        self.needed_grant.extend(nested.needed_grant.approvals().cloned());
        self.checked_tools.extend(nested.checked_tools);
    }

    /// Whether its error messages must be kept out of alerts, which anyone in the home may read.
    pub fn has_private_errors(&self) -> bool {
        let is_beyond_home = self.topics.iter().any(|topic| *topic != Category::Home);
        !self.sensitivity.may_be_logged() || is_beyond_home
    }
}
