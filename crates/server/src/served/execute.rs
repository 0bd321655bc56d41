//! Running a client's command, with its output as frames.

use std::path::Path;
use std::sync::Arc;

use command::{Context, Invocation, Printer, Streams, Tools};
use kit::Result;
use kit::env::Env;

use super::wire::{CommandLine, Frame};

/// The way to a client.
pub trait FrameSink: Send + Sync {
    /// Queues a frame.
    fn send(&self, frame: &Frame);

    /// Sends what is queued, and returns whether the client is still there.
    fn flush(&self) -> bool;

    /// Tells the client that its write is taken, and returns whether it may run. A client that has stopped waiting may
    /// have run it itself.
    fn take_write(&self) -> bool {
        self.send(&Frame::Taken);
        self.flush()
    }
}

/// Runs `invocation`, which was parsed from `line`, for the caller of `env`.
pub fn execute(invocation: &Invocation, line: CommandLine, env: Env, tools: Tools, sink: &Arc<dyn FrameSink>) {
    if invocation.writes() && !sink.take_write() {
        return;
    }
    let streams = Arc::new(ClientStreams(sink.clone()));
    let printer = Printer { streams, layout: line.layout, wants_json: invocation.wants_json() };
    let mut context = Context::new(env, tools, Box::new(printer.clone()));
    context.client_files = line.files;
    let response = crate::approvals::run(invocation, &mut context);
    sink.send(&Frame::Exit(printer.conclude(invocation, &response)));
    sink.flush();
}

struct ClientStreams(Arc<dyn FrameSink>);

impl Streams for ClientStreams {
    fn write_out(&self, text: &str) -> Result<bool> {
        // A client hangs up when nobody reads its output, and that interrupts the command.
        self.0.send(&Frame::Stdout(text.into()));
        Ok(true)
    }

    fn write_err(&self, text: &str) {
        self.0.send(&Frame::Stderr(text.into()));
    }

    fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.0.send(&Frame::File(path.into(), bytes.into()));
        Ok(())
    }

    fn flush(&self) {
        self.0.flush();
    }
}
