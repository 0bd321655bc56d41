//! The mirror's connection, which many requests share.
//!
//! One lock guards the socket and the replica. Nothing that holds it waits for the server or for a request: reading takes
//! only what has arrived, and each request gets its messages through a queue of its own.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};
use kit::clock::Clock;
use kit::secret::Secret;
use kit::{Error, Kind, Result};
use net::{Endpoint, InputSignal};
use serde_json::json;
use serde_json::value::RawValue;

use super::replica::{EVENTS, Replica, StateChange, Topic};
use crate::client::{Event, Frame, Query, Read, Rejection, Socket};
use crate::facts::snapshot::Answer;
use crate::guard::Permitted;

/// The replica is trusted without a ping for this long after the server was last heard.
const FRESH_FOR: TimeDelta = TimeDelta::seconds(1);
/// Events that come faster than one in this time, for longer than [`BURST`], may have more waiting behind them.
const EVENT_SPACING: Duration = Duration::from_millis(1);
const BURST: Duration = Duration::from_millis(20);
/// After this long without a message, the server is asked whether it is still there.
const QUIET: TimeDelta = TimeDelta::seconds(20);
/// How long a full socket may hold up a write.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
/// How many changes may wait for a request that does not take them, as when nobody reads a `watch`.
const LONGEST_BACKLOG: usize = 20_000;

/// What a request is told.
pub(super) enum Message {
    /// The reply to the command with this id.
    Reply(u64, Result<Box<RawValue>, Rejection>),
    /// The answer to a query that was fetched as a fact.
    Fact(Query, Arc<Answer>),
    /// Registry entries that it asked for are in the replica.
    Entries,
    Changed(StateChange),
    Lost(Error),
}

/// What the reply to a command is for.
enum Purpose {
    Reply,
    /// A fact, with the replica's revision when it was asked for.
    Fact(Query, u64),
    Entries(Vec<String>),
}

/// A request that is told of every change.
struct Watcher {
    inbox: Sender<Message>,
    /// How many changes it has not taken yet. It stops watching by dropping this.
    backlog: Weak<AtomicUsize>,
}

/// The connection, for any thread.
#[derive(Clone)]
pub(super) struct SharedConnection(Arc<Mutex<Connection>>);

pub(super) struct Connection {
    pub replica: Replica,
    /// When the server was last heard. It is the wall clock's time, which goes on while the machine sleeps.
    pub heard: DateTime<Utc>,
    socket: Socket,
    clock: Clock,
    /// The subscription to all states.
    states: u64,
    notices: HashMap<u64, Topic>,
    awaited: HashMap<u64, (Purpose, Sender<Message>)>,
    watchers: Vec<Watcher>,
    /// The subscriptions that ask whether removed entities are really gone. Any token can forge a removal.
    confirmations: Vec<u64>,
    /// The oldest ping that has no answer yet, and when it left.
    open_ping: Option<(u64, Instant)>,
    /// When the recent events would have ended, had they come [`EVENT_SPACING`] apart.
    busy_until: Instant,
    /// Why the connection has ended. It is never used again after that.
    lost: Option<Error>,
}

impl SharedConnection {
    /// Connects, subscribes, and waits for all states. The signal tells when there is more to read.
    pub fn open(endpoint: &Endpoint, token: &Secret, clock: Clock) -> Result<(Self, InputSignal)> {
        let mut socket = Socket::new(endpoint, token);
        // Subscribing comes before any listing, so that no change falls between the two.
        let mut notices = HashMap::new();
        for (event, topic) in EVENTS {
            notices.insert(socket.ask(&Read::SubscribeEvents.with(json!({"event_type": event})))?, topic);
        }
        let states = socket.ask(&Read::SubscribeEntities.into())?;
        let replica = loop {
            match socket.next()?.ok_or_else(|| socket.timeout_error())? {
                Frame::Event(id, event) if id == states => break Replica::new(event),
                Frame::Answer(_, Err(rejection)) => return Err(rejection.error()),
                _ => {}
            }
        };
        let input = socket.connect()?.stop_waiting_for_input().map_err(|error| endpoint.lost(&error))?;
        let (awaited, watchers, confirmations, open_ping, lost) = Default::default();
        let (heard, busy_until) = (clock.now(), Instant::now());
        let connection = Connection {
            replica,
            heard,
            socket,
            clock,
            states,
            notices,
            awaited,
            watchers,
            confirmations,
            open_ping,
            busy_until,
            lost,
        };
        Ok((Self(Arc::new(Mutex::new(connection))), input))
    }

    pub fn lock(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work` on the connection, unless that is lost. If the work fails, it is lost for every request.
    pub fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.lock();
        if let Some(error) = &connection.lost {
            return Err(error.clone());
        }
        connection.socket.set_deadline(Instant::now() + WRITE_TIMEOUT);
        work(&mut connection).inspect_err(|error| connection.end(error))
    }
}

impl Connection {
    /// Sends what is queued.
    pub fn flush(&mut self) -> Result<()> {
        self.socket.flush()
    }

    /// Whether the replica may be used without a ping. Call [`read_arrived`](Self::read_arrived) first.
    pub fn is_fresh(&self) -> bool {
        let is_recent = (TimeDelta::zero()..FRESH_FOR).contains(&(self.clock.now() - self.heard));
        is_recent && self.is_settled() && self.busy_until < Instant::now() + BURST
    }

    /// Whether no removal is waiting to be confirmed.
    pub fn is_settled(&self) -> bool {
        self.confirmations.is_empty()
    }

    /// How long a ping has been waiting for its answer.
    pub fn ping_delay(&self) -> Duration {
        self.open_ping.map(|(_, sent)| sent.elapsed()).unwrap_or_default()
    }

    /// Pings a quiet server, and fails if it has not answered within `timeout`.
    pub fn keep_alive(&mut self, timeout: Duration) -> Result<()> {
        if self.ping_delay() > timeout {
            return Err(self.socket.timeout_error());
        }
        if self.open_ping.is_none() && self.clock.now() - self.heard > QUIET {
            self.open_ping = Some((self.socket.ask(&Read::Ping.into())?, Instant::now()));
        }
        self.socket.flush()
    }

    /// Queues a command that reads. Its reply comes as a [`Message::Reply`].
    pub fn ask(&mut self, query: &Query, inbox: &Sender<Message>) -> Result<u64> {
        let id = self.socket.ask(query)?;
        if query.read() == Some(Read::Ping) {
            self.open_ping.get_or_insert((id, Instant::now()));
        }
        self.awaited.insert(id, (Purpose::Reply, inbox.clone()));
        Ok(id)
    }

    /// Queues a permitted call. Its reply comes as a [`Message::Reply`].
    pub fn send(&mut self, call: Permitted<'_>, inbox: &Sender<Message>) -> Result<u64> {
        let id = self.socket.send(call)?;
        self.awaited.insert(id, (Purpose::Reply, inbox.clone()));
        Ok(id)
    }

    /// Queues a query for a fact.
    pub fn fetch(&mut self, query: Query, inbox: &Sender<Message>) -> Result<()> {
        let id = self.socket.ask(&query)?;
        self.awaited.insert(id, (Purpose::Fact(query, self.replica.revision), inbox.clone()));
        Ok(())
    }

    /// Queues a query for registry entries.
    pub fn fetch_entries(&mut self, ids: &[String], inbox: &Sender<Message>) -> Result<()> {
        let id = self.socket.ask(&Read::Entries.with(json!({"entity_ids": ids})))?;
        self.awaited.insert(id, (Purpose::Entries(ids.to_vec()), inbox.clone()));
        Ok(())
    }

    /// Sends every change to `inbox`, for as long as the returned count of waiting changes is kept.
    pub fn watch(&mut self, inbox: &Sender<Message>) -> Arc<AtomicUsize> {
        let backlog = Arc::default();
        self.watchers.push(Watcher { inbox: inbox.clone(), backlog: Arc::downgrade(&backlog) });
        backlog
    }

    /// Takes in every message that has arrived, without waiting for more.
    pub fn read_arrived(&mut self) -> Result<()> {
        while let Some(frame) = self.socket.next()? {
            self.heard = self.clock.now();
            self.socket.set_deadline(Instant::now() + WRITE_TIMEOUT);
            match frame {
                Frame::Event(id, event) => self.take_event(id, event)?,
                Frame::Answer(id, reply) => self.take_reply(id, reply),
            }
        }
        Ok(())
    }

    fn take_event(&mut self, id: u64, event: Event) -> Result<()> {
        let now = Instant::now();
        self.busy_until = self.busy_until.clamp(now, now + 10 * BURST) + EVENT_SPACING;
        if let Some(topic) = self.notices.get(&id) {
            self.replica.apply_notice(*topic, &event.data);
            return Ok(());
        }
        if let Some(at) = self.confirmations.iter().position(|confirmation| *confirmation == id) {
            self.confirmations.swap_remove(at);
            self.socket.ask(&Read::UnsubscribeEvents.with(json!({"subscription": id})))?;
        } else if id != self.states {
            return Ok(());
        }
        let removed: Vec<_> = event.removed.iter().filter(|entity| crate::id::is_normal(entity)).collect();
        if !removed.is_empty() {
            self.confirmations.push(self.socket.ask(&Read::SubscribeEntities.with(json!({"entity_ids": removed})))?);
        }
        for change in self.replica.apply_states(event) {
            self.watchers.retain(|watcher| watcher.tell(&change));
        }
        Ok(())
    }

    fn take_reply(&mut self, id: u64, reply: Result<Box<RawValue>, Rejection>) {
        self.open_ping.take_if(|(ping, _)| *ping == id);
        if reply.is_err() {
            self.confirmations.retain(|confirmation| *confirmation != id);
        }
        let Some((purpose, inbox)) = self.awaited.remove(&id) else { return };
        let message = match (purpose, reply) {
            (Purpose::Reply, reply) => Message::Reply(id, reply),
            (Purpose::Fact(query, revision), reply) => {
                let answer = Arc::new(Answer::new(reply));
                self.replica.keep_answer(&query, &answer, revision);
                Message::Fact(query, answer)
            }
            (Purpose::Entries(_), Err(rejection)) => Message::Lost(rejection.error()),
            (Purpose::Entries(ids), Ok(reply)) => match self.replica.keep_entries(ids, &reply) {
                Ok(()) => Message::Entries,
                Err(error) => Message::Lost(self.socket.invalid_json(&error)),
            },
        };
        // The request may have ended meanwhile.
        let _ = inbox.send(message);
    }

    fn end(&mut self, error: &Error) {
        let awaiting = self.awaited.drain().map(|(_, (_, inbox))| inbox);
        for inbox in awaiting.chain(self.watchers.drain(..).map(|watcher| watcher.inbox)) {
            let _ = inbox.send(Message::Lost(error.clone()));
        }
        self.lost = Some(error.clone());
    }
}

impl Watcher {
    /// Returns whether it goes on watching.
    fn tell(&self, change: &StateChange) -> bool {
        let Some(backlog) = self.backlog.upgrade() else { return false };
        if backlog.fetch_add(1, Ordering::Relaxed) >= LONGEST_BACKLOG {
            let _ = self.inbox.send(Message::Lost(Kind::Unreachable.error("too many changes were left unread")));
            return false;
        }
        self.inbox.send(Message::Changed(change.clone())).is_ok()
    }
}
