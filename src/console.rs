//! The terminal as a command's [`Console`]: output on the way, questions and chats.

use std::io::{self, IsTerminal, Write};

use command::{Console, Dialogue};
use kit::Result;
use output::AnyReport;

use crate::dialogue::Chat;
use crate::error::flatten;
use crate::terminal::Terminal;

impl Console for Terminal {
    fn show(&mut self, report: &dyn AnyReport) -> bool {
        self.show_now(report)
    }

    fn say(&mut self, remark: &str) {
        self.remark(&[remark.to_owned()], None);
    }

    fn ask(&mut self, question: &str, is_secret: bool) -> Option<String> {
        if !io::stdin().is_terminal() || !self.is_watched() {
            return None;
        }
        write!(io::stderr(), "{question}: ").ok()?;
        if is_secret { rpassword::read_password().ok() } else { io::stdin().lines().next()?.ok() }
    }

    fn input(&mut self) -> Option<String> {
        if io::stdin().is_terminal() { None } else { io::read_to_string(io::stdin()).ok() }
    }

    fn dialogue(&mut self) -> Result<Box<dyn Dialogue>> {
        Ok(Box::new(Chat::open(*self).map_err(flatten)?))
    }

    fn is_watched(&self) -> bool {
        self.has_person()
    }
}
