//! The terminal as the [`Console`] of a command that runs in its own process: output, and also questions and chats.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use command::{Console, Dialogue, Printer, ProgressBar};
use kit::Result;
use output::AnyReport;

use crate::dialogue::Chat;
use crate::error::flatten;

pub struct Terminal(pub Printer);

impl Console for Terminal {
    fn show(&mut self, report: &dyn AnyReport) -> bool {
        self.0.show(report)
    }

    fn say(&mut self, remark: &str) {
        self.0.say(remark);
    }

    fn save(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.0.save(path, bytes)
    }

    fn has_person(&self) -> bool {
        self.0.has_person()
    }

    fn progress_bar(&self) -> ProgressBar {
        self.0.progress_bar()
    }

    fn ask(&mut self, question: &str, is_secret: bool) -> Option<String> {
        if !io::stdin().is_terminal() || !self.0.layout.has_person() {
            return None;
        }
        write!(io::stderr(), "{question}: ").ok()?;
        if is_secret { rpassword::read_password().ok() } else { io::stdin().lines().next()?.ok() }
    }

    fn input(&mut self) -> Option<String> {
        if io::stdin().is_terminal() { None } else { io::read_to_string(io::stdin()).ok() }
    }

    fn dialogue(&mut self) -> Result<Box<dyn Dialogue>> {
        Ok(Box::new(Chat::open(self.0.clone()).map_err(flatten)?))
    }
}
