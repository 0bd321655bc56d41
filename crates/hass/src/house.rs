//! A Home Assistant, connected to when first needed.

use std::cell::OnceCell;

use kit::Result;
use kit::net::{Endpoint, escape};
use kit::secret::Secret;
use kit::settings::Settings;

use crate::client::Rest;
use crate::config::Server;
use crate::guard::Rules;
use crate::log::Log;
use crate::session::Session;
use crate::{Facts, State};

/// The house, with the rules for acting on it. One WebSocket serves all its requests.
pub struct House {
    endpoint: Endpoint,
    token: Secret,
    pub(crate) rules: Rules,
    pub(crate) log: Log,
    pub(crate) session: Option<Session>,
    rest: OnceCell<Rest>,
}

impl House {
    /// The house that the settings describe. A fault in them is an error here, before anything is sent.
    pub fn new(settings: &Settings) -> Result<Self> {
        let (rules, log) = (Rules::load(settings)?, Log::load(settings)?);
        let (endpoint, token) = Server::load(settings)?.complete()?;
        Ok(Self { endpoint, token, rules, log, session: None, rest: OnceCell::new() })
    }

    /// Where the house is.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The guard's rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Runs `reason` over fresh facts until it has all that it asks for. See [`Facts`].
    pub fn survey<T>(&mut self, reason: impl Fn(&Facts) -> Result<T>) -> Result<T> {
        let deadline = self.endpoint.deadline();
        // A connection that lay idle may have been closed, and reading again is safe.
        if let Some(mut session) = self.session.take()
            && let Ok(outcome) = session.survey(&reason, deadline)
        {
            self.session = Some(session);
            return outcome;
        }
        let mut session = Session::open(&self.endpoint, &self.token, deadline)?;
        let outcome = session.survey(&reason, deadline)?;
        self.session = Some(session);
        outcome
    }

    /// One entity's state, in a single round trip; `None` if there is no such entity.
    pub fn state(&self, entity: &str) -> Result<Option<State>> {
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
