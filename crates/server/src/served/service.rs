//! Answering the request of one client of the Unix socket.

use std::io::{self, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use agent::{CommandRequest, Runner};
use command::{Parsed, Tools};
use hass::mirror::Mirror;
use kit::env::Env;
use kit::interrupt::Interrupt;
use serde::Serialize;

use super::connection::Connection;
use super::eligibility::{can_be_served, mismatch};
use super::execute::{FrameSink, execute};
use super::status::Status;
use super::wire::{self, Build, Frame, Request, Work};
use crate::model_commands::ModelCommands;

/// How long a client may take to send its request.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Service {
    env: Env,
    tools: Tools,
    build: Build,
    commands_served: AtomicU64,
}

impl Service {
    pub fn new(env: &Env, tools: Tools) -> Self {
        Self { env: env.clone(), tools, build: Build::of_this_program(), commands_served: AtomicU64::new(0) }
    }

    /// Reads a client's request and answers it. An error concerns only that client.
    pub fn answer(&self, connection: &Arc<Connection>) -> io::Result<()> {
        connection.stream.set_read_timeout(Some(REQUEST_TIMEOUT))?;
        let mut reader = BufReader::new(&connection.stream);
        if wire::read::<Build>(&mut reader)? != self.build {
            return decline(connection, format!("it runs another build of homeai, version {}", self.build.version));
        }
        let Request { env, work } = wire::read(&mut reader)?;
        let watched = connection.clone();
        let env = self.env.for_client(env, Interrupt::when(move || watched.is_hung_up()));
        match (work, mismatch(&self.env, &env)) {
            (Work::Status, not_served) => reply(connection, &self.status(not_served)),
            (_, Some(why)) => decline(connection, why),
            (Work::Command(line), None) => match self.tools.parse(&line.words) {
                Ok(Parsed::Run(invocation)) if can_be_served(&invocation) => {
                    self.commands_served.fetch_add(1, Ordering::Relaxed);
                    execute(&invocation, line, env, self.tools, &(connection.clone() as Arc<dyn FrameSink>));
                    Ok(())
                }
                _ => decline(connection, "that command needs a process of its own".into()),
            },
            (Work::ModelCommand(json), None) => self.run_model_command(&serde_json::from_str(&json)?, &env, connection),
        }
    }

    fn run_model_command(&self, request: &CommandRequest, env: &Env, connection: &Connection) -> io::Result<()> {
        let commands = ModelCommands(self.tools);
        if commands.writes(&request.words) && !connection.take_write() {
            return Ok(());
        }
        self.commands_served.fetch_add(1, Ordering::Relaxed);
        reply(connection, &commands.run(env, request))
    }

    fn status(&self, not_served: Option<String>) -> Status {
        Status {
            version: self.build.version.clone(),
            commands_served: self.commands_served.load(Ordering::Relaxed),
            mirror: self.env.resources().get::<Mirror>().map(|mirror| mirror.status()).unwrap_or_default(),
            not_served,
        }
    }
}

pub(super) fn decline(connection: &Connection, why: String) -> io::Result<()> {
    connection.send(&Frame::Declined(why));
    connection.flush();
    Ok(())
}

fn reply(connection: &Connection, answer: &impl Serialize) -> io::Result<()> {
    connection.send(&Frame::Answer(serde_json::to_string(answer)?));
    connection.flush();
    Ok(())
}
