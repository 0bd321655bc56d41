//! A Home Assistant, connected to when first needed.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kit::clock::Clock;
use kit::interrupt::Interrupt;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Kind, Result};
use net::{Endpoint, escape};

use crate::client::{Presses, Rest, Socket};
use crate::config::Server;
use crate::facts::own_link::OwnLink;
use crate::facts::prefetch::PrefetchHints;
use crate::facts::session::Session;
use crate::guard::{Plan, Rules};
use crate::log::Log;
use crate::mirror::Mirror;
use crate::{CallerScope, Facts, State};

/// For how long the steps of a routine share their facts. One request takes about this long over Wi-Fi.
const SHARED_FACTS_AGE: Duration = Duration::from_millis(100);

/// The house, with the rules for acting on it. One WebSocket serves all its requests: the mirror's, or its own.
pub struct House {
    endpoint: Endpoint,
    token: Secret,
    pub(crate) clock: Clock,
    pub(crate) rules: Rules,
    pub(crate) log: Log,
    pub(crate) scope: CallerScope,
    pub(crate) session: Option<Session>,
    pub(crate) interrupt: Interrupt,
    mirror: Option<Arc<Mirror>>,
    rest: OnceCell<Rest>,
    hints: PrefetchHints,
    shares_facts: bool,
    is_token_refused: bool,
    /// The run that has written last.
    pub(crate) last_run: String,
}

impl House {
    /// The house that the settings describe. A fault in them is an error here, before anything is sent.
    pub fn new(settings: &Settings) -> Result<Self> {
        let (rules, log) = (Rules::load(settings)?, Log::load(settings)?);
        let (endpoint, token) = Server::load(settings)?.complete()?;
        Ok(Self {
            hints: PrefetchHints::new(settings.env().cache_dir(), &endpoint.url),
            endpoint,
            token,
            clock: settings.env().clock(),
            rules,
            log,
            scope: CallerScope::default(),
            session: None,
            interrupt: settings.env().interrupt().clone(),
            mirror: settings.env().resources().get(),
            rest: OnceCell::new(),
            shares_facts: false,
            is_token_refused: false,
            last_run: String::new(),
        })
    }

    /// Where the house is.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The guard's rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Gives the guard other rules.
    pub fn set_rules(&mut self, rules: Rules) {
        self.rules = rules;
    }

    /// Says whether the requests that follow are parts of one, such as the steps of a routine. Those share
    /// the facts that were fetched moments ago, unless a call that cannot be seen into comes between.
    pub fn set_shares_facts(&mut self, shares_facts: bool) {
        self.shares_facts = shares_facts;
    }

    /// Whether the last login was refused. Trying again cannot help then, and may get this machine banned.
    pub fn is_token_refused(&self) -> bool {
        self.is_token_refused
    }

    /// The action log.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Says who reads the log from now on. One connection may serve several callers, as when a routine runs a job.
    pub fn set_log_reader(&mut self, reader: &access::Caller) {
        self.log.is_read_by_outsider = reader.is_outsider();
    }

    /// Hides all that is outside `scope` from the reads that follow, and refuses the writes that would reach it.
    pub fn set_scope(&mut self, scope: CallerScope) {
        self.scope = scope;
    }

    /// Lets the writes that follow leave even if the log cannot take them. It is for messages to the owner, which a
    /// full disk must not silence.
    pub fn make_log_optional(&mut self) {
        self.log.is_optional = true;
    }

    /// Subscribes to the buttons that are pressed on the phones' notifications.
    pub fn presses(&self) -> Result<Presses> {
        Presses::subscribe(&self.endpoint, &self.token)
    }

    /// What some plans would do, in words for the owner. See [`Plan::describe`].
    pub fn describe(&mut self, plans: &[Plan]) -> Result<Vec<String>> {
        self.with_all_facts(|facts| Ok(plans.iter().flat_map(|plan| plan.describe(facts)).collect()))
    }

    /// The picture that a camera shows now, with its media type.
    pub fn picture(&self, camera: &str) -> Result<(Vec<u8>, String)> {
        self.rest()?.picture(&format!("/api/camera_proxy/{}", escape(camera)))
    }

    /// Runs `read` over fresh facts until it has all that it asks for. See [`Facts`].
    pub fn with_facts<T>(&mut self, read: impl Fn(&Facts) -> Result<T>) -> Result<T> {
        let scope = self.scope.clone();
        self.with_all_facts(|facts| facts.check_areas(&scope).and_then(|()| facts.within(&scope, || read(facts))))
    }

    /// Like [`with_facts`](Self::with_facts), with nothing hidden. It is for the guard.
    pub(crate) fn with_all_facts<T>(&mut self, read: impl Fn(&Facts) -> Result<T>) -> Result<T> {
        let value = Cell::new(None);
        self.gather(&|facts| read(facts).map(|found| value.set(Some(found))))?;
        value.into_inner().ok_or_else(|| Kind::Failed.error("the house was not read"))
    }

    /// It is not generic, so the program holds it once and not once for each command.
    fn gather(&mut self, read: &dyn Fn(&Facts) -> Result<()>) -> Result<()> {
        let deadline = self.endpoint.deadline();
        if let Some(outcome) = self.ask_mirror(read, deadline) {
            return outcome;
        }
        // A connection that lay idle may have been closed, and reading again is safe.
        if let Some(mut session) = self.session.take().filter(|session| session.owns_connection)
            && (self.shares_facts && session.gathered.elapsed() < SHARED_FACTS_AGE || session.forget().is_ok())
            && let Ok(outcome) = session.with_facts(read, deadline)
        {
            self.session = Some(session);
            return outcome;
        }
        let mut session = self.direct_session();
        let outcome = session.with_facts(read, deadline);
        self.is_token_refused = outcome.as_ref().is_err_and(|error| error.is(kit::Cause::LoginRefused));
        let outcome = outcome?;
        self.mirror.iter().for_each(|mirror| mirror.note_login());
        self.session = Some(session);
        outcome
    }

    /// A session with a connection of its own, which is opened when it is first needed.
    pub(crate) fn direct_session(&self) -> Session {
        let link = OwnLink::new(Socket::new(&self.endpoint, &self.token));
        let facts = Facts { hints: Some(self.hints.clone()), clock: self.clock, ..Facts::default() };
        Session::new(Box::new(link), facts, &self.endpoint, &self.token)
    }

    /// `None` if this process has no mirror of the house, or the mirror has lost the server.
    fn ask_mirror<T>(&mut self, read: impl Fn(&Facts) -> Result<T>, deadline: Instant) -> Option<Result<T>> {
        let mut session = self.mirror.as_ref()?.session(&self.endpoint, &self.token, self.clock)?;
        let outcome = session.with_facts(read, deadline).ok()?;
        self.session = Some(session);
        Some(outcome)
    }

    /// One entity's state, in at most one round trip; `None` if there is no such entity.
    pub fn state(&mut self, entity: &str) -> Result<Option<State>> {
        if !self.scope.is_whole_house() {
            return self.with_facts(|facts| Ok(facts.state(entity).map(|state| facts.shown(state).into_owned())));
        }
        let read = |facts: &Facts| {
            if facts.state(entity).is_none() {
                facts.require_current();
            }
            Ok(facts.state(entity).cloned())
        };
        if let Some(state) = self.ask_mirror(read, self.endpoint.deadline()) {
            return state;
        }
        let mut state: Option<State> = self.rest()?.get(&format!("/api/states/{}", escape(entity)))?;
        state.iter_mut().for_each(State::hide_password);
        Ok(state)
    }

    pub(crate) fn rest(&self) -> Result<&Rest> {
        match self.rest.get() {
            Some(rest) => Ok(rest),
            None => Rest::new(&self.endpoint, &self.token).map(|rest| self.rest.get_or_init(|| rest)),
        }
    }
}
