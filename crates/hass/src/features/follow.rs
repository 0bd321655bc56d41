//! Following states for as long as it takes, through restarts of the server.

use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use kit::interrupt::CHECK_INTERVAL;
use kit::{Error, Result};

use crate::client::Read;
use crate::facts::link::Incoming;
use crate::facts::session::Session;
use crate::{Facts, House};

/// After this long without news, the server is asked whether it is still there.
const QUIET: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// What a follower is told.
pub enum HouseEvent<'a> {
    /// These are the states, at the start or after a gap in which anything may have happened.
    Connected(&'a Facts),
    /// These entities have changed. They may be others than those of interest.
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
        let scope = self.scope.clone();
        let mut listener = |event: HouseEvent<'_>| match event {
            HouseEvent::Connected(facts) | HouseEvent::Changed(facts, _) => facts.within(&scope, || listener(event)),
            HouseEvent::Lost(_) => listener(event),
        };
        self.with_facts(gather)?;
        while let Some(mut session) = self.session.take() {
            let error = match self.relay(&mut session, deadline, &mut listener) {
                Ok(ending) => {
                    self.session = session.owns_connection.then_some(session);
                    return self.interrupt.check().map(|()| ending);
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
                self.interrupt.check()?;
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

    /// Passes on the changes that come over one connection. `None` means the deadline or an interrupt.
    fn relay<T>(
        &self,
        session: &mut Session,
        deadline: Option<Instant>,
        listener: &mut impl FnMut(HouseEvent<'_>) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        session.begin_watch()?;
        let mut flow = listener(HouseEvent::Connected(&session.facts));
        let (mut next_check, mut is_pinged) = (Instant::now() + QUIET, false);
        while flow.is_continue() {
            let now = Instant::now();
            if deadline.is_some_and(|deadline| deadline <= now) || self.interrupt.check().is_err() {
                break;
            }
            session.link.set_deadline(deadline.unwrap_or(now + CHECK_INTERVAL).min(now + CHECK_INTERVAL));
            match session.listen()? {
                Incoming::Timeout if now < next_check => continue,
                Incoming::Timeout if is_pinged => return Err(self.endpoint().lost(&ErrorKind::TimedOut.into())),
                Incoming::Timeout => is_pinged = session.link.ask(&Read::Ping.into()).is_ok(),
                Incoming::Answer(..) => is_pinged = false,
                Incoming::States(changed) => flow = listener(HouseEvent::Changed(&session.facts, &changed)),
            }
            next_check = Instant::now() + if is_pinged { self.endpoint().timeout } else { QUIET };
        }
        Ok(flow.break_value())
    }
}
