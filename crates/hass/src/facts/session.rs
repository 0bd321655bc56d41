//! A link to the server, together with the facts that it keeps current.

use std::sync::Arc;
use std::time::Instant;

use kit::secret::Secret;
use kit::{Cause, Result};
use net::Endpoint;

use crate::Facts;
use crate::client::Rest;
use crate::facts::Missed;
use crate::facts::link::{Incoming, Link};

/// One request's dealings with the server.
pub(crate) struct Session {
    pub link: Box<dyn Link>,
    pub facts: Facts,
    /// When the oldest of the facts was asked for.
    pub gathered: Instant,
    /// Whether it has a connection of its own, which is worth keeping for the next request.
    pub owns_connection: bool,
    endpoint: Endpoint,
    token: Secret,
}

impl Session {
    pub fn new(link: Box<dyn Link>, facts: Facts, endpoint: &Endpoint, token: &Secret) -> Self {
        let (endpoint, token, owns_connection) = (endpoint.clone(), token.clone(), !facts.may_lag);
        Self { link, facts, gathered: Instant::now(), owns_connection, endpoint, token }
    }

    /// Forgets all facts.
    pub fn forget(&mut self) -> Result<()> {
        self.facts.snapshot = Arc::default();
        self.gathered = Instant::now();
        self.link.unsubscribe()
    }

    /// Gathers the facts that `read` needs. The outer error is the connection's.
    pub fn with_facts<T>(&mut self, read: impl Fn(&Facts) -> Result<T>, mut deadline: Instant) -> Result<Result<T>> {
        loop {
            let began = Instant::now();
            let outcome = read(&self.facts);
            if outcome.as_ref().is_err_and(|error| !error.is(Cause::NothingToWrite)) {
                // What was not found may have been added a moment ago.
                self.facts.require_current();
            }
            // Our own work does not count against the server.
            deadline += began.elapsed();
            self.link.set_deadline(deadline);
            match self.facts.missed.take() {
                Missed { fault: Some(fault), .. } => return Ok(Err(fault)),
                missed if missed.is_empty() => return self.link.flush().map(|()| outcome),
                missed => self.fetch(missed)?,
            }
        }
    }

    fn fetch(&mut self, mut missed: Missed) -> Result<()> {
        let definitions = std::mem::take(&mut missed.definitions);
        if !missed.is_empty() {
            self.link.fetch(missed, &mut self.facts)?;
        }
        if !definitions.is_empty() {
            let rest = Rest::new(&self.endpoint, &self.token)?;
            for wanted in definitions {
                let definition = rest.definition(&wanted)?;
                self.facts.snapshot_mut().definitions.insert(wanted, definition);
            }
        }
        Ok(())
    }

    /// See [`Link::begin_watch`].
    pub fn begin_watch(&mut self) -> Result<()> {
        self.link.begin_watch(&mut self.facts)
    }

    /// Waits for the next answer or change of state, until the link's deadline.
    pub fn listen(&mut self) -> Result<Incoming> {
        self.link.listen(&mut self.facts)
    }
}
