//! The terminal, as far as a command may use it.

use std::path::Path;

use agent::{Answer, Listener};
use indicatif::ProgressBar;
use kit::{Kind, Result};
use output::AnyReport;

/// Whoever called the command, for the few commands that do more than return a value.
/// The defaults are those of a caller who is not there, such as a scheduled job.
pub trait Console {
    /// Shows a value's view now, on the way to the command's result. `false` means that nobody reads any more.
    fn show(&mut self, _report: &dyn AnyReport) -> bool {
        false
    }

    /// Says something on stderr now, such as what a long command is waiting for.
    fn say(&mut self, _remark: &str) {}

    /// Asks a question, without echo if the answer is secret; `None` if there is no terminal to ask at.
    fn ask(&mut self, _question: &str, _is_secret: bool) -> Option<String> {
        None
    }

    /// All of the standard input; `None` unless the command has a process of its own.
    fn input(&mut self) -> Option<String> {
        None
    }

    /// The streams, for a chat.
    fn dialogue(&mut self) -> Result<Box<dyn Dialogue>> {
        Err(Kind::Usage.error("there is nobody to talk to"))
    }

    /// Writes a file on the caller's side. Commands call [`Context::write_file`](crate::Context::write_file).
    fn save(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        kit::store::replace(path, bytes)
    }

    /// Whether a person is watching stderr.
    fn has_person(&self) -> bool {
        false
    }

    /// A bar on stderr, which goes when it is dropped. It is hidden unless a person is watching.
    fn progress_bar(&self) -> ProgressBar {
        ProgressBar::hidden()
    }
}

/// A caller's standard streams and files.
pub trait Streams: Send + Sync {
    /// Writes on stdout, and returns whether anyone still reads. A closed pipe is no failure.
    fn write_out(&self, text: &str) -> Result<bool>;

    /// Writes on stderr.
    fn write_err(&self, text: &str);

    /// Writes a file.
    fn save(&self, path: &Path, bytes: &[u8]) -> Result<()>;

    /// Makes sure that the caller gets what has been written now, and not only when the command ends.
    fn flush(&self);
}

/// A caller who is not there to be shown or asked anything.
pub struct NoConsole;

impl Console for NoConsole {}

/// The two sides of a chat, on the standard streams.
pub trait Dialogue: Listener {
    /// The next message; `None` when there are no more.
    fn read(&mut self) -> Option<String>;

    /// Whether a person is there, who can be asked.
    fn has_person(&self) -> bool;

    /// Asks the person, and returns whether they said yes.
    fn confirm(&mut self, question: &str) -> bool;

    /// Shows how a turn ended, and returns whether the person had stopped it.
    fn show(&mut self, answer: &Answer) -> bool;
}
