//! The standard streams: data on stdout, everything else on stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};

use clap::builder::StyledStr;
use kit::env::Env;
use kit::text::printable;
use kit::{Kind, Result};
use output::{AnyReport, Form, Tone};

/// How many rows of a listing an agent's shell gets. Its runtime would silently cut off a longer one.
const AGENT_ROWS: usize = 200;

/// The standard streams, and how their reader wants output.
#[derive(Clone, Copy)]
pub struct Terminal {
    wants_json: bool,
    colour: bool,
    /// An agent can have a terminal too, so a terminal alone does not show that a person is there.
    is_agent: bool,
}

impl Terminal {
    pub fn new(env: &Env, wants_json: bool) -> Self {
        let is_agent = env.caller().is_agents_shell();
        Self {
            wants_json,
            colour: env.var("NO_COLOR").is_none() && env.var("TERM") != Some("dumb") && !is_agent,
            is_agent,
        }
    }

    /// Shows how a command ended, and returns the exit status.
    pub fn finish(self, outcome: Result<&dyn AnyReport>, mut notes: Vec<String>) -> u8 {
        let error = match outcome {
            Ok(report) => {
                let printed = self.print(report, &mut notes);
                report.failure().or(printed.err())
            }
            Err(error) => Some(error),
        };
        self.remark(&notes, error.as_ref());
        error.map_or(0, |error| error.kind.exit_code())
    }

    pub fn show_help(self, text: &StyledStr) -> u8 {
        let is_coloured = self.form(&io::stdout()) == Form::Terminal { colour: true };
        write_out(&if is_coloured { text.ansi().to_string() } else { text.to_string() }).map_or(1, |_| 0)
    }

    /// Shows a value as text while the command is still running. Returns whether anyone still reads.
    pub fn show_now(self, report: &dyn AnyReport) -> bool {
        let mut notes = Vec::new();
        let is_read = Self { wants_json: false, ..self }.print(report, &mut notes).unwrap_or(false);
        self.remark(&notes, None);
        is_read
    }

    /// Whether a person is watching stderr.
    pub fn has_person(self) -> bool {
        io::stderr().is_terminal() && !self.is_agent
    }

    /// Returns whether anyone still reads.
    fn print(self, report: &dyn AnyReport, notes: &mut Vec<String>) -> Result<bool> {
        let mut rendered = output::render(report, self.form(&io::stdout()), self.is_agent.then_some(AGENT_ROWS))?;
        notes.append(&mut rendered.notes);
        write_out(&rendered.text)
    }

    /// Writes a part of a chat, unless `--json` was given. Returns whether it was written.
    pub fn write_text(self, text: &str) -> bool {
        !self.wants_json && write_out(text).unwrap_or(false)
    }

    /// Writes a dimmed line on stderr, without the prefix of a note or an error.
    pub fn aside(self, line: &str) {
        let _ = writeln!(io::stderr(), "{}", Tone::Quiet.paint(&printable(line), self.form(&io::stderr())));
    }

    pub fn remark(self, notes: &[String], error: Option<&kit::Error>) {
        if !notes.is_empty() || error.is_some() {
            // There is nowhere left to report a failure of stderr.
            let _ = io::stderr().write_all(output::render_remarks(notes, error, self.form(&io::stderr())).as_bytes());
        }
    }

    fn form(self, stream: &impl IsTerminal) -> Form {
        match (self.wants_json, stream.is_terminal()) {
            (true, _) => Form::Json,
            (false, true) => Form::Terminal { colour: self.colour },
            (false, false) => Form::Pipe,
        }
    }
}

/// Returns whether anyone still reads: a closed pipe is no failure.
fn write_out(text: &str) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Kind::Failed.error(format!("the command ran, but its output cannot be written: {error}"))),
    }
}
