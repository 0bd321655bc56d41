//! The standard streams of this process.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;

use clap::builder::StyledStr;
use command::{Layout, Printer, Streams};
use kit::env::Env;
use kit::{Kind, Result};
use output::Form;

/// A printer for the standard streams.
pub fn printer(env: &Env, wants_json: bool) -> Printer {
    let is_agents_shell = env.caller().is_agents_shell();
    let colour = env.var("NO_COLOR").is_none() && env.var("TERM") != Some("dumb") && !is_agents_shell;
    let layout = Layout { stdout: form(io::stdout(), colour), stderr: form(io::stderr(), colour), is_agents_shell };
    Printer { streams: Arc::new(StandardStreams), layout, wants_json }
}

/// Prints help or the version, and returns the exit status.
pub fn show_help(printer: &Printer, text: &StyledStr) -> u8 {
    let is_coloured = matches!(printer.layout.stdout, Form::Terminal { colour: true, .. });
    printer.streams.write_out(&if is_coloured { text.ansi().to_string() } else { text.to_string() }).map_or(1, |_| 0)
}

fn form(stream: impl IsTerminal + AsFd, colour: bool) -> Form {
    if !stream.is_terminal() {
        return Form::Pipe;
    }
    let width = rustix::termios::tcgetwinsize(stream).ok().map(|size| size.ws_col);
    Form::Terminal { colour, width: width.filter(|width| *width > 0) }
}

struct StandardStreams;

impl Streams for StandardStreams {
    fn write_out(&self, text: &str) -> Result<bool> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
            Err(error) => {
                Err(Kind::Failed.error(format!("the command ran, but its output cannot be written: {error}")))
            }
        }
    }

    fn write_err(&self, text: &str) {
        // There is nowhere left to report a failure of stderr.
        let _ = io::stderr().write_all(text.as_bytes());
    }

    fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        kit::store::replace(path, bytes)
    }

    fn flush(&self) {}
}
