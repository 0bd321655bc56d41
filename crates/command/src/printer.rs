//! Printing a command's output: data on stdout, everything else on stderr.
//!
//! The streams may be this process's own or a client's, so output is the same wherever a command runs.

use std::path::Path;
use std::sync::Arc;

use kit::{Error, Result};
use output::{AnyReport, Form};
use serde::{Deserialize, Serialize};

use crate::console::{Console, Streams};
use crate::invocation::Invocation;
use crate::progress::ProgressScreen;
use crate::response::Response;
use crate::table::Effect;

/// How many rows of a listing an agent's shell gets. Its runtime would silently cut off a longer one.
const AGENT_ROWS: usize = 200;

/// What a caller's streams lead to.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Layout {
    /// The form of text on stdout.
    pub stdout: Form,
    /// The form of text on stderr.
    pub stderr: Form,
    /// An agent can have a terminal too, so a terminal alone does not show that a person is there.
    pub is_agents_shell: bool,
}

impl Layout {
    /// Whether a person is watching stderr.
    pub fn has_person(self) -> bool {
        self.stderr != Form::Pipe && !self.is_agents_shell
    }
}

/// A caller's streams, and how that caller wants output.
#[derive(Clone)]
pub struct Printer {
    /// Where the output goes.
    pub streams: Arc<dyn Streams>,
    /// What they lead to.
    pub layout: Layout,
    /// Whether `--json` was given.
    pub wants_json: bool,
}

impl Printer {
    /// Shows what a command has returned, and returns the exit status.
    pub fn conclude(&self, invocation: &Invocation, Response { value, metadata }: &Response) -> u8 {
        // A streaming command has already printed its data line by line, so no JSON value follows.
        let has_streamed = invocation.entry.effect == Effect::Streams && value.is_ok();
        let printer = if has_streamed { self.without_json() } else { self.clone() };
        let mut notes = metadata.notes.clone();
        let error = match value {
            Ok(report) => {
                let printed = printer.print(&**report, &mut notes);
                report.failure().or(printed.err())
            }
            Err(error) => Some(error.clone()),
        };
        printer.remark(&notes, error.as_ref());
        metadata.exit_status.unwrap_or(error.map_or(0, |error| error.kind.exit_code()))
    }

    /// Shows an error, and returns the exit status.
    pub fn fail(&self, error: &Error) -> u8 {
        self.remark(&[], Some(error));
        error.kind.exit_code()
    }

    /// Writes notes and an error on stderr.
    pub fn remark(&self, notes: &[String], error: Option<&Error>) {
        if !notes.is_empty() || error.is_some() {
            self.streams.write_err(&output::render_remarks(notes, error, self.form(self.layout.stderr)));
        }
    }

    /// Returns whether anyone still reads.
    fn print(&self, report: &dyn AnyReport, notes: &mut Vec<String>) -> Result<bool> {
        let row_limit = self.layout.is_agents_shell.then_some(AGENT_ROWS);
        let mut rendered = output::render(report, self.form(self.layout.stdout), row_limit)?;
        notes.append(&mut rendered.notes);
        self.streams.write_out(&rendered.text)
    }

    fn form(&self, of_stream: Form) -> Form {
        if self.wants_json { Form::Json } else { of_stream }
    }

    fn without_json(&self) -> Self {
        Self { wants_json: false, ..self.clone() }
    }
}

impl Console for Printer {
    fn show(&mut self, report: &dyn AnyReport) -> bool {
        let mut notes = Vec::new();
        let is_read = self.without_json().print(report, &mut notes).unwrap_or(false);
        self.remark(&notes, None);
        self.streams.flush();
        is_read
    }

    fn say(&mut self, remark: &str) {
        self.remark(&[remark.to_owned()], None);
        self.streams.flush();
    }

    fn save(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.streams.save(path, bytes)
    }

    fn has_person(&self) -> bool {
        self.layout.has_person()
    }

    fn progress_bar(&self) -> indicatif::ProgressBar {
        match self.layout.stderr {
            Form::Terminal { width, .. } if self.layout.has_person() => {
                ProgressScreen::bar(self.streams.clone(), width)
            }
            _ => indicatif::ProgressBar::hidden(),
        }
    }
}
