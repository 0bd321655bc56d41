//! Printing the frames of a command that runs elsewhere.

use std::collections::BTreeSet;
use std::path::PathBuf;

use command::{ClientFiles, Effect, Invocation, Printer};
use kit::{Error, Kind};

use super::wire::Frame;

/// The client's end of one command.
pub struct Output<'a> {
    printer: &'a Printer,
    is_stream: bool,
    writable: BTreeSet<PathBuf>,
    /// Why stdout could not be written.
    fault: Option<Error>,
    /// Whether anything has been printed, on either stream.
    pub has_begun: bool,
    /// How many values have been printed.
    pub values_shown: u64,
}

impl<'a> Output<'a> {
    /// The output of `invocation`, whose files are `files`.
    pub fn new(invocation: &Invocation, files: &ClientFiles, printer: &'a Printer) -> Self {
        let is_stream = invocation.entry.effect == Effect::Streams;
        Self { printer, is_stream, writable: files.outputs.clone(), fault: None, has_begun: false, values_shown: 0 }
    }

    /// Prints a frame. Returns the exit status once the command is over.
    pub fn show(&mut self, frame: Frame) -> Option<u8> {
        let streams = &self.printer.streams;
        self.has_begun |= matches!(frame, Frame::Stdout(_) | Frame::Stderr(_));
        match frame {
            Frame::Stdout(text) => {
                self.values_shown += 1;
                match streams.write_out(&text) {
                    Ok(true) => {}
                    _ if self.is_stream => return Some(0),
                    written => self.fault = written.err(),
                }
            }
            Frame::Stderr(text) => streams.write_err(&text),
            Frame::File(path, bytes) => {
                let unnamed = || Err(Kind::Failed.error("the daemon sent a file that the command does not name"));
                let saved = if self.writable.remove(&path) { streams.save(&path, &bytes) } else { unnamed() };
                return saved.err().map(|error| self.printer.fail(&error));
            }
            Frame::Exit(0) => return Some(self.fault.as_ref().map_or(0, |fault| self.printer.fail(fault))),
            Frame::Exit(status) => return Some(status),
            Frame::Declined(_) | Frame::Taken | Frame::Alive | Frame::Answer(_) => {}
        }
        None
    }
}
