//! A connection together with the facts that it keeps current.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Instant;

use kit::Result;
use kit::clock::Clock;
use kit::secret::Secret;
use net::Endpoint;
use serde_json::json;
use serde_json::value::RawValue;

use crate::Facts;
use crate::client::{Frame, Query, Read, Rejection, Rest, Socket};
use crate::facts::prefetch::PrefetchHints;
use crate::facts::{Missed, Scope};

/// How many queries go at once. The server hangs up on a client with 4,096 answers waiting, or 1,024 for long.
const MOST_QUERIES: usize = 1000;
/// How many entries are asked for at once. The server takes no message over 4 MB.
const MOST_ENTRIES: usize = 15_000;

/// States are read by subscribing to them. So the states that a write is checked against are the
/// ones that it is then verified by, and no change can fall between the two.
pub(crate) struct Session {
    pub socket: Socket,
    pub facts: Facts,
    /// When the oldest of the facts was asked for.
    pub gathered: Instant,
    endpoint: Endpoint,
    token: Secret,
    subscriptions: HashSet<u64>,
}

/// What came from the server.
pub(crate) enum Incoming {
    /// The answer to the command with this id.
    Answer(u64, Result<Box<RawValue>, Rejection>),
    /// The subscription with this id has news of these entities.
    States(u64, Vec<String>),
    /// Nothing, until the deadline.
    Timeout,
}

/// What the answer to a command is for.
enum Awaited {
    States,
    Entries(Vec<String>),
    Answer(Query),
}

impl Session {
    pub fn new(endpoint: &Endpoint, token: &Secret, hints: PrefetchHints, clock: Clock) -> Self {
        Self {
            socket: Socket::new(endpoint, token),
            facts: Facts { hints: Some(hints), clock, ..Facts::default() },
            gathered: Instant::now(),
            endpoint: endpoint.clone(),
            token: token.clone(),
            subscriptions: HashSet::new(),
        }
    }

    /// Forgets all facts.
    pub fn forget(&mut self) -> Result<()> {
        self.facts.snapshot = Arc::default();
        self.gathered = Instant::now();
        let unsubscribe = |id| self.socket.ask(&Read::UnsubscribeEvents.with(json!({"subscription": id}))).map(drop);
        std::mem::take(&mut self.subscriptions).into_iter().try_for_each(unsubscribe)
    }

    /// Gathers the facts that `read` needs. The outer error is the connection's.
    pub fn with_facts<T>(&mut self, read: impl Fn(&Facts) -> Result<T>, mut deadline: Instant) -> Result<Result<T>> {
        loop {
            let began = Instant::now();
            let outcome = read(&self.facts);
            // Our own work does not count against the server.
            deadline += began.elapsed();
            self.socket.set_deadline(deadline);
            match self.facts.missed.take() {
                Missed { fault: Some(fault), .. } => return Ok(Err(fault)),
                missed if missed.is_empty() => return self.socket.connect().map(|_| outcome),
                missed => self.fetch(missed)?,
            }
        }
    }

    /// Asks for everything that was missed, in one round trip. What exceeds the limits is missed again.
    fn fetch(&mut self, missed: Missed) -> Result<()> {
        let mut awaited = HashMap::new();
        for query in missed.queries.into_iter().take(MOST_QUERIES) {
            awaited.insert(self.socket.ask(&query)?, Awaited::Answer(query));
        }
        if !missed.entries.is_empty() {
            let ids: Vec<_> = missed.entries.into_iter().take(MOST_ENTRIES).collect();
            awaited.insert(self.socket.ask(&Read::Entries.with(json!({"entity_ids": ids})))?, Awaited::Entries(ids));
        }
        awaited.extend(self.subscribe(missed.states)?.into_iter().map(|id| (id, Awaited::States)));

        while !awaited.is_empty() {
            match self.listen()? {
                Incoming::Timeout => return Err(self.timeout_error()),
                Incoming::States(id, _) => drop(awaited.remove(&id)),
                // A subscription is first confirmed; its states follow as an event.
                Incoming::Answer(id, Ok(_)) if self.subscriptions.contains(&id) => {}
                Incoming::Answer(id, answer) => match (awaited.remove(&id), answer) {
                    (Some(Awaited::Answer(query)), answer) => self.facts.snapshot_mut().add_answer(query, answer),
                    (Some(_), Err(rejection)) => return Err(rejection.error()),
                    (Some(Awaited::Entries(ids)), Ok(raw)) => {
                        let mut found: HashMap<_, _> =
                            serde_json::from_str(raw.get()).map_err(|error| self.socket.invalid_json(&error))?;
                        self.facts
                            .snapshot_mut()
                            .entries
                            .extend(ids.into_iter().map(|id| found.remove_entry(&id).unwrap_or((id, None))));
                    }
                    _ => {}
                },
            }
        }
        if !missed.definitions.is_empty() {
            let rest = Rest::new(&self.endpoint, &self.token)?;
            for wanted in missed.definitions {
                let definition = rest.definition(&wanted)?;
                self.facts.snapshot_mut().definitions.insert(wanted, definition);
            }
        }
        Ok(())
    }

    fn subscribe(&mut self, mut wanted: Scope) -> Result<Vec<u64>> {
        let watched = &mut self.facts.snapshot_mut().watched;
        let mut filters = Vec::new();
        if wanted.everything {
            watched.everything = true;
            filters.push(json!({}));
        } else if !wanted.domains.is_empty() {
            filters.push(json!({"include": {"domains": wanted.domains}}));
            watched.domains.extend(wanted.domains);
        }
        wanted.ids.retain(|id| !watched.holds(id));
        if !wanted.ids.is_empty() {
            filters.push(json!({"entity_ids": wanted.ids}));
            watched.ids.extend(wanted.ids);
        }
        let ids = filters.into_iter().map(|filter| self.socket.ask(&Read::SubscribeEntities.with(filter)));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        self.subscriptions.extend(&ids);
        Ok(ids)
    }

    /// The error for a server that has stopped answering.
    pub fn timeout_error(&self) -> kit::Error {
        self.endpoint.lost(&ErrorKind::TimedOut.into())
    }

    /// Waits for the next answer or change of state, until the socket's deadline.
    pub fn listen(&mut self) -> Result<Incoming> {
        loop {
            match self.socket.next()? {
                None => return Ok(Incoming::Timeout),
                Some(Frame::Answer(id, answer)) => return Ok(Incoming::Answer(id, answer)),
                Some(Frame::Event(id, event)) if self.subscriptions.contains(&id) => {
                    return Ok(Incoming::States(id, event.apply(&mut self.facts.snapshot_mut().states)));
                }
                Some(Frame::Event(..)) => {}
            }
        }
    }
}
