//! Progress bars on a caller's stderr, which may belong to another process.

use std::sync::Arc;
use std::{fmt, io};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, TermLike};

use crate::console::Streams;

const USUAL_WIDTH: u16 = 80;
const DRAWS_PER_SECOND: u8 = 20;

/// A terminal, as indicatif draws on it.
pub(crate) struct ProgressScreen {
    streams: Arc<dyn Streams>,
    width: u16,
}

impl ProgressScreen {
    /// A bar that appears with its first step, and goes when it is dropped.
    pub fn bar(streams: Arc<dyn Streams>, width: Option<u16>) -> ProgressBar {
        let screen = Self { streams, width: width.unwrap_or(USUAL_WIDTH) };
        let target = ProgressDrawTarget::term_like_with_hz(Box::new(screen), DRAWS_PER_SECOND);
        ProgressBar::with_draw_target(None, target).with_finish(ProgressFinish::AndClear)
    }

    /// `direction` is the last letter of the ANSI sequence, which takes 0 steps to mean 1.
    fn move_cursor(&self, steps: usize, direction: char) -> io::Result<()> {
        if steps == 0 { Ok(()) } else { self.write_str(&format!("\x1b[{steps}{direction}")) }
    }
}

impl TermLike for ProgressScreen {
    fn width(&self) -> u16 {
        self.width
    }

    fn move_cursor_up(&self, steps: usize) -> io::Result<()> {
        self.move_cursor(steps, 'A')
    }

    fn move_cursor_down(&self, steps: usize) -> io::Result<()> {
        self.move_cursor(steps, 'B')
    }

    fn move_cursor_right(&self, steps: usize) -> io::Result<()> {
        self.move_cursor(steps, 'C')
    }

    fn move_cursor_left(&self, steps: usize) -> io::Result<()> {
        self.move_cursor(steps, 'D')
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.write_str(&format!("{text}\n"))
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.streams.write_err(text);
        Ok(())
    }

    fn clear_line(&self) -> io::Result<()> {
        self.write_str("\r\x1b[2K")
    }

    fn flush(&self) -> io::Result<()> {
        self.streams.flush();
        Ok(())
    }
}

impl fmt::Debug for ProgressScreen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProgressScreen").field("width", &self.width).finish_non_exhaustive()
    }
}
