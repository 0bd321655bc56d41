//! One request's share in the mirror's connection.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use kit::Result;
use net::Endpoint;

use super::connection::{Connection, Message, SharedConnection};
use super::replica;
use crate::Facts;
use crate::client::{Query, Read};
use crate::facts::Missed;
use crate::facts::link::{Incoming, Link, MOST_QUERIES};
use crate::facts::snapshot::Answer;
use crate::guard::Permitted;

/// How long a ping may take before a request gives up on this connection, which may have died without a word.
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// How many entries one query asks for. Short replies keep the daemon small.
const ENTRIES_PER_QUERY: usize = 500;

pub(super) struct MirrorLink {
    connection: SharedConnection,
    endpoint: Endpoint,
    deadline: Instant,
    inbox: (Sender<Message>, Receiver<Message>),
    /// The answers that this request has fetched. It keeps them even if the replica does not.
    fetched: Vec<(Query, Arc<Answer>)>,
    /// While it watches, how many changes it has not taken yet.
    backlog: Option<Arc<AtomicUsize>>,
    has_queued: bool,
}

impl MirrorLink {
    /// A link, and the facts that the mirror has now.
    pub fn open(connection: SharedConnection, endpoint: &Endpoint) -> Result<(Self, Facts)> {
        let (snapshot, is_fresh, ping_delay) = connection.with(|connection| {
            connection.read_arrived()?;
            Ok((connection.replica.snapshot.clone(), connection.is_fresh(), connection.ping_delay()))
        })?;
        if ping_delay > PING_TIMEOUT {
            return Err(endpoint.lost(&ErrorKind::TimedOut.into()));
        }
        let facts = Facts { snapshot, may_lag: true, ..Facts::default() };
        if !is_fresh {
            facts.require_current();
        }
        let (endpoint, deadline) = (endpoint.clone(), endpoint.deadline());
        let (inbox, fetched) = (mpsc::channel(), Vec::new());
        Ok((Self { connection, endpoint, deadline, inbox, fetched, backlog: None, has_queued: false }, facts))
    }

    /// The next message; `None` if there is none by `deadline`.
    fn receive(&mut self, deadline: Instant) -> Result<Option<Message>> {
        let message = self.inbox.1.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        match (&message, &self.backlog) {
            (Some(Message::Lost(error)), _) => return Err(error.clone()),
            (Some(Message::Changed(_)), Some(backlog)) => _ = backlog.fetch_sub(1, Ordering::Relaxed),
            _ => {}
        }
        Ok(message)
    }

    /// Sends a ping and the queries, and waits for all their answers.
    ///
    /// The server sends events and answers in one order. So once the ping is answered, the replica has every change
    /// that was made before this request began.
    fn round_trip(&mut self, queries: Vec<Query>, entries: &[String]) -> Result<()> {
        let (inbox, mut open) = (&self.inbox.0, queries.len() + entries.len().div_ceil(ENTRIES_PER_QUERY));
        let mut ping = self.connection.with(|connection| {
            let ping = connection.ask(&Read::Ping.into(), inbox)?;
            queries.into_iter().try_for_each(|query| connection.fetch(query, inbox))?;
            entries.chunks(ENTRIES_PER_QUERY).try_for_each(|ids| connection.fetch_entries(ids, inbox))?;
            connection.flush().map(|()| Some(ping))
        })?;
        let ping_deadline = self.deadline.min(Instant::now() + PING_TIMEOUT);
        while ping.is_some() || open > 0 {
            let message = self.receive(if ping.is_some() { ping_deadline } else { self.deadline })?;
            match message.ok_or_else(|| self.endpoint.lost(&ErrorKind::TimedOut.into()))? {
                Message::Reply(id, _) if Some(id) == ping => ping = None,
                Message::Fact(query, answer) => {
                    self.fetched.push((query, answer));
                    open -= 1;
                }
                Message::Entries => open -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Makes `facts` the replica as it is now, with what only this request has.
    fn update(&self, facts: &mut Facts, connection: &Connection) {
        let old = std::mem::replace(&mut facts.snapshot, connection.replica.snapshot.clone());
        for (query, answer) in &self.fetched {
            if !facts.snapshot.answers.contains_key(query) {
                // A directory that is built from an outdated list must not reach other requests.
                let own =
                    if replica::is_kept(query) { facts.snapshot_mut() } else { Arc::make_mut(&mut facts.snapshot) };
                own.add_answer(query.clone(), answer.clone());
            }
        }
        if !old.definitions.is_empty() {
            Arc::make_mut(&mut facts.snapshot).definitions.clone_from(&old.definitions);
        }
    }
}

impl Link for MirrorLink {
    fn set_deadline(&mut self, deadline: Instant) {
        self.deadline = deadline;
    }

    fn fetch(&mut self, missed: Missed, facts: &mut Facts) -> Result<()> {
        let mut queries: Vec<_> = missed.queries.into_iter().take(MOST_QUERIES).collect();
        // No event says that a user has become an admin, or is one no longer.
        let user = Query::from(Read::CurrentUser);
        if facts.may_lag && !queries.contains(&user) {
            queries.push(user);
        }
        self.round_trip(queries, &missed.entries.into_iter().collect::<Vec<_>>())?;
        // The removals that have come are being confirmed, which takes one more round trip.
        if !self.connection.lock().is_settled() {
            self.round_trip(Vec::new(), &[])?;
        }
        facts.may_lag = false;
        self.update(facts, &self.connection.lock());
        Ok(())
    }

    fn begin_watch(&mut self, facts: &mut Facts) -> Result<()> {
        let backlog = self.connection.with(|connection| {
            // Only the states move on. All else stays as the guard has seen it.
            if !Arc::ptr_eq(&facts.snapshot, &connection.replica.snapshot) {
                facts.snapshot_mut().states.clone_from(&connection.replica.snapshot.states);
            }
            Ok(connection.watch(&self.inbox.0))
        })?;
        self.backlog = Some(backlog);
        Ok(())
    }

    fn ask(&mut self, query: &Query) -> Result<u64> {
        self.has_queued = true;
        self.connection.with(|connection| connection.ask(query, &self.inbox.0))
    }

    fn send(&mut self, call: Permitted<'_>) -> Result<u64> {
        self.has_queued = true;
        self.connection.with(|connection| connection.send(call, &self.inbox.0))
    }

    fn flush(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_queued) { self.connection.with(Connection::flush) } else { Ok(()) }
    }

    fn listen(&mut self, facts: &mut Facts) -> Result<Incoming> {
        self.flush()?;
        loop {
            match self.receive(self.deadline)? {
                None => return Ok(Incoming::Timeout),
                Some(Message::Reply(id, reply)) => return Ok(Incoming::Answer(id, reply)),
                Some(Message::Changed((entity, state))) => {
                    facts.snapshot_mut().states.set(&entity, state);
                    return Ok(Incoming::States(vec![entity]));
                }
                Some(_) => {}
            }
        }
    }

    fn unsubscribe(&mut self) -> Result<()> {
        self.backlog = None;
        Ok(())
    }
}
