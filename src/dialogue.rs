//! `agent-ctl chat` on the standard streams: line editing, an answer as it comes, and stopping one.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent::{Answer, Listener};
use anyhow::Context as _;
use command::{Console, Dialogue, Printer};
use kit::text::printable;
use output::Tone;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{QueueSelector, tcflush};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

pub struct Chat {
    printer: Printer,
    /// `None` if the messages come from a pipe or a file.
    editor: Option<DefaultEditor>,
    /// What was typed while the assistant was at work.
    typed_ahead: VecDeque<String>,
    is_stopped: Arc<AtomicBool>,
    /// Whether the last thing written has left its line open.
    is_in_line: bool,
}

impl Chat {
    pub fn open(printer: Printer) -> anyhow::Result<Self> {
        let is_stopped = Arc::<AtomicBool>::default();
        let open = || {
            signal_hook::flag::register(signal_hook::consts::SIGINT, is_stopped.clone())?;
            let behavior = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
            DefaultEditor::with_config(Config::builder().behavior(behavior).build())
        };
        let editor = (io::stdin().is_terminal() && printer.layout.has_person()).then(open).transpose();
        let editor = editor.context("cannot use the terminal")?;
        Ok(Self { printer, editor, typed_ahead: VecDeque::new(), is_stopped, is_in_line: false })
    }

    fn write(&mut self, text: &str) -> bool {
        let text = text.split('\n').map(printable).collect::<Vec<_>>().join("\n");
        self.is_in_line = !text.ends_with('\n');
        !self.printer.wants_json && self.printer.streams.write_out(&text).unwrap_or(false)
    }

    /// Writes a dimmed line on stderr, without the prefix of a note or an error.
    fn aside(&self, line: &str) {
        self.printer.streams.write_err(&(Tone::Quiet.paint(&printable(line), self.printer.layout.stderr) + "\n"));
    }

    fn end_line(&mut self) {
        if self.is_in_line {
            self.write("\n");
        }
    }

    /// A whole line that has been typed. Between two prompts, the terminal itself gathers it.
    fn typed_line() -> Option<String> {
        let (stdin, mut line) = (io::stdin(), [0; 4096]);
        let waiting = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec::default())).ok()?;
        let length = (waiting > 0).then(|| rustix::io::read(&stdin, &mut line).ok())??;
        Some(if length == 0 { "/exit".into() } else { String::from_utf8_lossy(&line[..length]).trim().into() })
    }
}

impl Listener for Chat {
    fn text(&mut self, piece: &str) -> bool {
        self.editor.is_some() && self.write(piece)
    }

    fn command(&mut self, line: &str) {
        if self.editor.is_some() {
            self.end_line();
            self.aside(&format!("$ {line}"));
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        match self.editor.as_ref().and_then(|_| Self::typed_line()) {
            Some(line) if line == "/stop" => self.is_stopped.store(true, Ordering::Relaxed),
            line => self.typed_ahead.extend(line.filter(|line| self.typed_ahead.back() != Some(line))),
        }
        self.is_stopped.load(Ordering::Relaxed)
    }
}

impl Dialogue for Chat {
    fn read(&mut self) -> Option<String> {
        let Some(editor) = &mut self.editor else {
            let line = io::stdin().lines().next()?;
            return line.inspect_err(|error| self.printer.say(&format!("cannot read the next message: {error}"))).ok();
        };
        let line = match self.typed_ahead.pop_front().map_or_else(|| editor.readline("> "), Ok) {
            Err(ReadlineError::Interrupted) => String::new(),
            line => line.ok()?,
        };
        editor.add_history_entry(&line).ok()?;
        Some(line)
    }

    fn has_person(&self) -> bool {
        self.editor.is_some()
    }

    fn confirm(&mut self, question: &str) -> bool {
        question.lines().for_each(|line| self.aside(line));
        // What was typed before the question is no answer to it.
        let reply = tcflush(io::stdin(), QueueSelector::IFlush)
            .ok()
            .and_then(|()| self.editor.as_mut()?.readline("[y/N] ").ok());
        reply.is_some_and(|reply| ["y", "yes"].contains(&reply.trim().to_lowercase().as_str()))
    }

    fn show(&mut self, answer: &Answer) -> bool {
        self.end_line();
        let has_streamed = answer.is_shown && self.editor.is_some();
        if !has_streamed && !answer.text.is_empty() {
            self.write(&format!("{}\n", answer.text));
        }
        self.printer.remark(&answer.notes, answer.failure.as_ref());
        self.is_stopped.swap(false, Ordering::Relaxed)
    }
}
