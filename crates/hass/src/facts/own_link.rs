//! A request's own connection, which asks the server for just the facts that are missed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use kit::Result;
use serde_json::json;

use crate::Facts;
use crate::client::{Frame, Query, Read, Socket};
use crate::facts::link::{Incoming, Link, MOST_QUERIES};
use crate::facts::snapshot::Answer;
use crate::facts::{Missed, Scope};
use crate::guard::Permitted;

/// How many entries are asked for at once. The server takes no message over 4 MB.
const MOST_ENTRIES: usize = 15_000;

/// States are read by subscribing to them. So the states that a write is checked against are the
/// ones that it is then verified by, and no change can fall between the two.
pub(crate) struct OwnLink {
    socket: Socket,
    subscriptions: HashSet<u64>,
}

/// What the answer to a command is for.
enum Awaited {
    States,
    Entries(Vec<String>),
    Answer(Query),
}

impl OwnLink {
    pub fn new(socket: Socket) -> Self {
        Self { socket, subscriptions: HashSet::new() }
    }

    fn subscribe(&mut self, mut wanted: Scope, facts: &mut Facts) -> Result<Vec<u64>> {
        let watched = &mut facts.snapshot_mut().watched;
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
}

impl Link for OwnLink {
    fn set_deadline(&mut self, deadline: Instant) {
        self.socket.set_deadline(deadline);
    }

    fn fetch(&mut self, missed: Missed, facts: &mut Facts) -> Result<()> {
        let mut awaited = HashMap::new();
        for query in missed.queries.into_iter().take(MOST_QUERIES) {
            awaited.insert(self.socket.ask(&query)?, Awaited::Answer(query));
        }
        if !missed.entries.is_empty() {
            let ids: Vec<_> = missed.entries.into_iter().take(MOST_ENTRIES).collect();
            awaited.insert(self.socket.ask(&Read::Entries.with(json!({"entity_ids": ids})))?, Awaited::Entries(ids));
        }
        awaited.extend(self.subscribe(missed.states, facts)?.into_iter().map(|id| (id, Awaited::States)));

        let snapshot = facts.snapshot_mut();
        while !awaited.is_empty() {
            match self.socket.next()?.ok_or_else(|| self.socket.timeout_error())? {
                Frame::Event(id, event) if self.subscriptions.contains(&id) => {
                    event.apply(&mut snapshot.states);
                    awaited.remove(&id);
                }
                Frame::Event(..) => {}
                // A subscription is first confirmed; its states follow as an event.
                Frame::Answer(id, Ok(_)) if self.subscriptions.contains(&id) => {}
                Frame::Answer(id, reply) => match (awaited.remove(&id), reply) {
                    (Some(Awaited::Answer(query)), reply) => snapshot.add_answer(query, Arc::new(Answer::new(reply))),
                    (Some(_), Err(rejection)) => return Err(rejection.error()),
                    (Some(Awaited::Entries(ids)), Ok(reply)) => {
                        snapshot.add_entries(ids, &reply).map_err(|error| self.socket.invalid_json(&error))?;
                    }
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn begin_watch(&mut self, _: &mut Facts) -> Result<()> {
        Ok(())
    }

    fn ask(&mut self, query: &Query) -> Result<u64> {
        self.socket.ask(query)
    }

    fn send(&mut self, call: Permitted<'_>) -> Result<u64> {
        self.socket.send(call)
    }

    fn flush(&mut self) -> Result<()> {
        self.socket.flush()
    }

    fn listen(&mut self, facts: &mut Facts) -> Result<Incoming> {
        loop {
            match self.socket.next()? {
                None => return Ok(Incoming::Timeout),
                Some(Frame::Answer(id, answer)) => return Ok(Incoming::Answer(id, answer)),
                Some(Frame::Event(id, event)) if self.subscriptions.contains(&id) => {
                    let changed = event.entities().cloned().collect();
                    event.apply(&mut facts.snapshot_mut().states);
                    return Ok(Incoming::States(changed));
                }
                Some(Frame::Event(..)) => {}
            }
        }
    }

    fn unsubscribe(&mut self) -> Result<()> {
        let unsubscribe = |id| self.socket.ask(&Read::UnsubscribeEvents.with(json!({"subscription": id}))).map(drop);
        std::mem::take(&mut self.subscriptions).into_iter().try_for_each(unsubscribe)
    }
}
