//! Running another's program: with its input given, its output bounded, and a time limit.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use kit::text::roughly;
use kit::{Kind, Result};
use rustix::process::{Pid, Signal, kill_process_group};

const OUTPUT_LIMIT: usize = 1 << 20;
/// How long the streams get to close once the program has ended. What it left in the background may hold them open.
const LINGER: Duration = Duration::from_millis(250);

/// How a program ended.
pub(crate) struct ProcessExit {
    /// An error if it was stopped at its time limit. What it had printed by then is kept.
    pub status: Result<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

enum ProcessEvent {
    /// The index of a stream, and what came from it.
    Bytes(usize, Vec<u8>),
    Exit(std::io::Result<ExitStatus>),
}

/// A shell that leads the program's process group, and kills it if we die first. It waits for its pipe to close, so it
/// notices even a signal that we cannot catch.
struct Watchdog(Child);

impl Watchdog {
    /// `None` on a system without a shell.
    fn start() -> Option<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r _; kill -s KILL 0"]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Before its pipe closes.
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Runs `command` to its end. At a limit, or if this process dies, it is killed together with all that it started.
pub(crate) fn run(command: &mut Command, input: String, limit: Duration) -> Result<ProcessExit> {
    let name = command.get_program().display().to_string();
    let failed = |cause: std::io::Error| Kind::Failed.error(format!("cannot run {name}: {cause}"));
    let watchdog = Watchdog::start();
    let group = watchdog.as_ref().map(|watchdog| Pid::from_child(&watchdog.0));
    command.process_group(Pid::as_raw(group)).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let (program, began, (sender, news)) = (Pid::from_child(&child), Instant::now(), mpsc::channel());
    let stdin = child.stdin.take();
    // A program need not read its input.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    forward(0, child.stdout.take(), sender.clone());
    forward(1, child.stderr.take(), sender.clone());
    thread::spawn(move || drop(sender.send(ProcessEvent::Exit(child.wait()))));

    let give_up = |why: String| {
        // It may have made a group of its own, or ended by itself just now.
        for group in group.into_iter().chain([program]) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        Kind::Failed.error(format!("it {why}, and was stopped"))
    };
    let (mut streams, mut status, mut limit_now) = ([Vec::new(), Vec::new()], None, limit);
    while let Ok(news) = news.recv_timeout(limit_now.saturating_sub(began.elapsed())) {
        match news {
            ProcessEvent::Bytes(index, bytes) => streams[index].extend(bytes),
            ProcessEvent::Exit(exit) => (status, limit_now) = (Some(exit.map_err(failed)?), began.elapsed() + LINGER),
        }
        if streams.iter().any(|stream| stream.len() > OUTPUT_LIMIT) {
            return Err(give_up(format!("printed more than {} MiB", OUTPUT_LIMIT >> 20)));
        }
    }
    let status = status.ok_or_else(|| give_up(format!("took longer than {}", roughly(limit))));
    let [stdout, stderr] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(ProcessExit { status, stdout, stderr })
}

fn forward(index: usize, stream: Option<impl Read + Send + 'static>, sender: Sender<ProcessEvent>) {
    let Some(mut stream) = stream else { return };
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = stream.read(&mut buffer)
            && sender.send(ProcessEvent::Bytes(index, buffer[..length].to_vec())).is_ok()
        {}
    });
}
