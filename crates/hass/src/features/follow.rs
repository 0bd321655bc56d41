//! Following states for as long as it takes, through restarts of the server.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use kit::{Error, Result};

use crate::client::Read;
use crate::facts::session::{Incoming, Session};
use crate::{Facts, House};

/// After this long without news, the server is asked whether it is still there.
const QUIET: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// What a follower is told.
pub enum HouseEvent<'a> {
    /// These are the states, at the start or after a gap in which anything may have happened.
    Connected(&'a Facts),
    /// These entities have changed.
    Changed(&'a Facts, &'a [String]),
    /// The connection is gone, and is being made again.
    Lost(&'a Error),
}

impl House {
    /// Tells `listener` of the states that `interest` reads, until it breaks with a value or `deadline` passes.
    pub fn follow<T>(
        &mut self,
        interest: impl Fn(&Facts),
        deadline: Option<Instant>,
        mut listener: impl FnMut(HouseEvent<'_>) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        let gather = |facts: &Facts| {
            interest(facts);
            Ok(())
        };
        let (timeout, scope) = (self.endpoint().timeout, self.scope.clone());
        let mut listener = |event: HouseEvent<'_>| match event {
            HouseEvent::Connected(facts) | HouseEvent::Changed(facts, _) => facts.within(&scope, || listener(event)),
            HouseEvent::Lost(_) => listener(event),
        };
        self.with_facts(gather)?;
        while let Some(mut session) = self.session.take() {
            let error = match relay(&mut session, deadline, timeout, &mut listener) {
                Ok(ending) => {
                    self.session = Some(session);
                    return Ok(ending);
                }
                Err(error) => error,
            };
            if let ControlFlow::Break(value) = listener(HouseEvent::Lost(&error)) {
                return Ok(Some(value));
            }
            let mut pause = FIRST_PAUSE;
            while let Err(error) = self.with_facts(gather) {
                // Each refused login counts towards a ban.
                if error.is(kit::Cause::LoginRefused)
                    || deadline.is_some_and(|deadline| Instant::now() + pause > deadline)
                {
                    return Err(error);
                }
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
        Ok(None)
    }

    /// Waits until `look` finds what it is after; `None` if it has not by `deadline`. It reads the same states each time.
    pub fn wait_until<T>(&mut self, deadline: Instant, look: impl Fn(&Facts) -> Option<T>) -> Result<Option<T>> {
        self.follow(
            |facts| drop(look(facts)),
            Some(deadline),
            |happening| match happening {
                HouseEvent::Connected(facts) | HouseEvent::Changed(facts, _) => {
                    look(facts).map_or(ControlFlow::Continue(()), ControlFlow::Break)
                }
                HouseEvent::Lost(_) => ControlFlow::Continue(()),
            },
        )
    }
}

fn relay<T>(
    session: &mut Session,
    deadline: Option<Instant>,
    timeout: Duration,
    listener: &mut impl FnMut(HouseEvent<'_>) -> ControlFlow<T>,
) -> Result<Option<T>> {
    let (mut flow, mut is_pinged) = (listener(HouseEvent::Connected(&session.facts)), false);
    while flow.is_continue() {
        let next_check = Instant::now() + if is_pinged { timeout } else { QUIET };
        session.socket.set_deadline(deadline.map_or(next_check, |deadline| deadline.min(next_check)));
        match session.listen()? {
            Incoming::Timeout if deadline.is_some_and(|deadline| deadline <= next_check) => break,
            Incoming::Timeout if is_pinged => return Err(session.timeout_error()),
            Incoming::Timeout => is_pinged = session.socket.ask(&Read::Ping.into()).is_ok(),
            Incoming::Answer(..) => is_pinged = false,
            Incoming::States(_, changed) => flow = listener(HouseEvent::Changed(&session.facts, &changed)),
        }
    }
    Ok(flow.break_value())
}
