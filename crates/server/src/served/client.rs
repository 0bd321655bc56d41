//! Handing a command to the daemon, over its Unix socket.

use std::io::{self, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use agent::{CommandRequest, Outcome};
use command::{ClientFiles, Effect, Invocation, Printer, Resumption};
use hass::mirror::Mirror;
use kit::env::Env;
use kit::{Error, Kind, Result};
use serde::de::DeserializeOwned;
use socket2::{Domain, SockAddr, Socket, Type};

use super::address;
use super::eligibility::can_be_served;
use super::output::Output;
use super::status::Status;
use super::wire::{self, Build, CommandLine, Frame, Request, Work};

/// How long the daemon may be silent before the client runs the command itself.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long it may be silent once it has taken a write.
const PATIENCE_WHEN_TAKEN: Duration = Duration::from_secs(8);

/// What became of a command that was offered to the daemon.
pub enum Handover {
    /// It has ended with this status, and its output is printed.
    Ended(u8),
    /// The client has to run it, with the files that it has opened, and from where the daemon stopped.
    Returned(ClientFiles, Resumption),
}

/// Has the daemon run the command `words`, if one is running and will.
pub fn hand_over(invocation: &Invocation, words: Vec<String>, env: &Env, printer: &Printer) -> Handover {
    if !is_worth_offering(invocation, env) {
        return Handover::Returned(ClientFiles::default(), Resumption::default());
    }
    // The standard input may take any time to end, so it is read before the daemon is kept waiting.
    let files = match invocation.open_files() {
        Ok(files) => files,
        Err(error) => return Handover::Ended(printer.fail(&error)),
    };
    let (mut output, began) = (Output::new(invocation, &files, printer), Instant::now());
    let line = CommandLine { words, layout: printer.layout, files: files.clone() };
    match exchange(env, Work::Command(line), |frame| output.show(frame)) {
        Ok(status) => Handover::Ended(status),
        Err(Failure::LostWrite) => Handover::Ended(printer.fail(&lost_write())),
        // All of its output has come, and only its exit status has not.
        Err(_) if output.values_shown > 0 && invocation.entry.effect != Effect::Streams => {
            Handover::Ended(printer.fail(&Kind::Failed.error("the daemon stopped before the command had ended")))
        }
        Err(_) => {
            let Output { has_begun, values_shown, .. } = output;
            Handover::Returned(files, Resumption { has_begun, values_shown, elapsed: began.elapsed() })
        }
    }
}

/// Has the daemon run a model's command; `None` if the caller has to run it.
pub(crate) fn hand_over_model_command(
    invocation: &Invocation,
    request: &CommandRequest,
    env: &Env,
) -> Option<Result<Outcome>> {
    let is_the_daemon = env.resources().get::<Mirror>().is_some();
    if is_the_daemon || !is_worth_offering(invocation, env) {
        return None;
    }
    match exchange(env, Work::ModelCommand(serde_json::to_string(request).ok()?), answer) {
        Ok(outcome) => Some(Ok(outcome)),
        Err(Failure::LostWrite) => Some(Err(lost_write())),
        Err(Failure::NotRun(_)) => None,
    }
}

/// The status of the running daemon, or why it cannot serve this process at all.
pub fn status(env: &Env) -> Result<Status, String> {
    own_socket(env)?;
    let mut status: Status = exchange(env, Work::Status, answer).map_err(|failure| match failure {
        Failure::NotRun(why) => why,
        Failure::LostWrite => lost_write().message,
    })?;
    if wants_own_process(env) {
        status.not_served = Some(format!("{} is set", command::detach::DIRECT));
    }
    Ok(status)
}

fn is_worth_offering(invocation: &Invocation, env: &Env) -> bool {
    // A model may not name a file, so none is opened for it.
    let is_refused = || env.caller().is_model() && invocation.names_file();
    !wants_own_process(env) && own_socket(env).is_ok() && can_be_served(invocation) && !is_refused()
}

fn wants_own_process(env: &Env) -> bool {
    env.var(command::detach::DIRECT).is_some_and(|value| value != "0")
}

/// A request holds this process's variables, so it is never sent to another user's socket.
fn own_socket(env: &Env) -> Result<(), &'static str> {
    match address::path(env).symlink_metadata() {
        Ok(socket) if socket.uid() == rustix::process::geteuid().as_raw() => Ok(()),
        Ok(_) => Err("it belongs to another user"),
        Err(_) => Err("it has no socket; it may be of an older version, or its log may say why"),
    }
}

fn answer<T: DeserializeOwned>(frame: Frame) -> Option<T> {
    if let Frame::Answer(json) = frame { serde_json::from_str(&json).ok() } else { None }
}

fn lost_write() -> Error {
    Kind::Unconfirmed
        .error("the daemon stopped or hung while it ran the command, which may have happened in whole or in part")
        .hint("do not send it again before you have checked; `ha-ctl log` shows what left for the house")
}

/// Why a request has no result.
enum Failure {
    /// Nothing was changed, for this reason.
    NotRun(String),
    /// The daemon took a write, and did not say how it ended.
    LostWrite,
}

/// Sends a request, and passes the daemon's frames to `receive` until that returns a result.
fn exchange<T>(env: &Env, work: Work, mut receive: impl FnMut(Frame) -> Option<T>) -> Result<T, Failure> {
    let silent = |_: io::Error| Failure::NotRun("it does not answer".into());
    let stream = connect(env).map_err(silent)?;
    // A daemon that declines may hang up before it has read all, and its reason is still to be read.
    if send(&stream, env, work).is_err() {
        stream.shutdown(Shutdown::Read).map_err(silent)?;
    }
    let (mut reader, mut is_taken) = (BufReader::new(&stream), false);
    loop {
        match wire::read(&mut reader) {
            Ok(Frame::Declined(why)) => return Err(Failure::NotRun(why)),
            Ok(Frame::Taken) => {
                is_taken = true;
                let _ = stream.set_read_timeout(Some(PATIENCE_WHEN_TAKEN));
            }
            Ok(frame) => {
                if let Some(result) = receive(frame) {
                    return Ok(result);
                }
            }
            Err(_) if is_taken || was_taken_meanwhile(&mut reader) => return Err(Failure::LostWrite),
            Err(error) => return Err(silent(error)),
        }
    }
}

/// Closes the socket for the daemon's frames, and looks through those that came before. A daemon that wakes up later
/// cannot send [`Frame::Taken`], and so runs nothing.
fn was_taken_meanwhile(reader: &mut BufReader<&UnixStream>) -> bool {
    let _ = reader.get_ref().shutdown(Shutdown::Read);
    std::iter::from_fn(|| wire::read(reader).ok()).any(|frame| matches!(frame, Frame::Taken))
}

fn connect(env: &Env) -> io::Result<UnixStream> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    // This also limits the wait for a daemon that has hung with its queue full.
    socket.set_write_timeout(Some(PATIENCE))?;
    address::with_address(&address::path(env), |address| socket.connect(&SockAddr::unix(address)?))?;
    Ok(socket.into())
}

fn send(mut stream: &UnixStream, env: &Env, work: Work) -> io::Result<()> {
    let mut bytes = Vec::new();
    wire::encode(&Build::of_this_program(), &mut bytes)?;
    wire::encode(&Request { env: env.describe()?, work }, &mut bytes)?;
    stream.write_all(&bytes)
}
