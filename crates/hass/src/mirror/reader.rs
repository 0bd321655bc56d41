//! The thread that builds the mirror, reads its connection, and builds it anew after every loss.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use kit::env::Env;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Cause, Kind, Result};
use net::Endpoint;

use super::connection::SharedConnection;
use super::handle::{Live, Mirror, Phase};
use crate::Facts;
use crate::config::Server;

/// How often the settings are read, in case they name another house or token.
const SETTINGS_INTERVAL: Duration = Duration::from_secs(1);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

impl Mirror {
    /// Starts to mirror the house in the settings of `env`, for as long as the process runs.
    pub fn start(env: &Env) -> Arc<Self> {
        let mirror = Arc::new(Self::default());
        let (kept, env) = (mirror.clone(), env.clone());
        thread::spawn(move || kept.run(&env));
        mirror
    }

    fn run(self: &Arc<Self>, env: &Env) {
        let mut pause = FIRST_PAUSE;
        loop {
            let (server, began) = (configured_server(env), Instant::now());
            let Err(error) = server.clone().and_then(|(endpoint, token)| self.follow(endpoint, token, env));
            self.has_login_worked.store(false, Ordering::Relaxed);
            *self.phase() = Phase::Down(error.clone());
            // Each refused login counts towards a ban.
            while error.is(Cause::LoginRefused)
                && configured_server(env) == server
                && !self.has_login_worked.load(Ordering::Relaxed)
            {
                thread::sleep(SETTINGS_INTERVAL);
            }
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            thread::sleep(if server.is_ok() { pause } else { SETTINGS_INTERVAL });
        }
    }

    /// Builds the mirror and keeps it exact, until the connection is lost or the settings change.
    fn follow(self: &Arc<Self>, endpoint: Endpoint, token: Secret, env: &Env) -> Result<Infallible> {
        let (connection, input) = SharedConnection::open(&endpoint, &token, env.clock())?;
        let live = Live { connection: connection.clone(), endpoint, token, since: env.now() };
        *self.phase() = Phase::Live(live.clone());
        if let Some(mut session) = self.session(&live.endpoint, &live.token, env.clock()) {
            let deadline = live.endpoint.deadline();
            thread::spawn(move || drop(session.with_facts(read_usual_facts, deadline)));
        }
        let (server, mut last_check) = (Ok((live.endpoint.clone(), live.token.clone())), Instant::now());
        loop {
            connection.with(|connection| connection.read_arrived())?;
            if last_check.elapsed() >= SETTINGS_INTERVAL {
                last_check = Instant::now();
                let is_changed = configured_server(env) != server;
                connection.with(|connection| match is_changed {
                    true => Err(Kind::Unreachable.error("the settings for Home Assistant have changed")),
                    false => connection.keep_alive(live.endpoint.timeout),
                })?;
            }
            input.wait(SETTINGS_INTERVAL);
        }
    }
}

fn configured_server(env: &Env) -> Result<(Endpoint, Secret)> {
    Server::load(&Settings::load(env.clone())?)?.complete()
}

/// Reads what most commands need, so that the first of them does not have to wait for it.
fn read_usual_facts(facts: &Facts) -> Result<()> {
    facts.about();
    facts.services();
    for state in facts.states(&["automation", "script"]) {
        facts.config(&state.entity_id);
    }
    facts.directory(&[]).map(drop)
}
