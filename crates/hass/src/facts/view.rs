//! What is known of the house during one request, and what is still to be asked.
//!
//! Code that reasons about the house reads [`Facts`] as if everything were there. What is not there
//! yet reads as empty and is noted. [`House::with_facts`](crate::House::with_facts) then asks for all that was
//! noted in one round trip and runs the code again, until a run misses nothing. Only that run counts.
//! So the logic stays plain, and it takes as few round trips as its questions depend on one another.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use kit::clock::Clock;
use kit::{Error, Kind, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client::{Definition, Query, Read, Rejection};
use crate::facts::prefetch::PrefetchHints;
use crate::facts::snapshot::{Scope, Snapshot};
use crate::model::target::TargetFields;
use crate::registry::{About, Area, Device, Entry, Expansion, Floor, Related, Sources, User};
use crate::scope::CallerScope;
use crate::services::ServiceCatalogue;
use crate::{Service, State, id};

/// One request's view of the house: a snapshot that other threads may share, and what this request missed in it.
#[derive(Default)]
pub struct Facts {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) missed: RefCell<Missed>,
    pub(crate) hints: Option<PrefetchHints>,
    pub(crate) clock: Clock,
    /// What is visible to the code that reads now.
    pub(crate) scope: RefCell<CallerScope>,
    /// Whether the snapshot is the mirror's, and the server has not been asked since the request began.
    pub(crate) may_lag: bool,
}

/// What one run over the facts did not find.
#[derive(Default)]
pub(crate) struct Missed {
    pub states: Scope,
    pub entries: BTreeSet<String>,
    pub definitions: BTreeSet<Definition>,
    pub queries: BTreeSet<Query>,
    /// Whether the mirror has to catch up with the server.
    pub latest_changes: bool,
    /// An answer that was a refusal or could not be read. It fails the request, because empty would mean "harmless".
    pub fault: Option<Error>,
}

impl Missed {
    pub fn is_empty(&self) -> bool {
        !self.latest_changes
            && self.states.is_empty()
            && self.entries.is_empty()
            && self.definitions.is_empty()
            && self.queries.is_empty()
    }
}

impl Facts {
    /// The snapshot, to add news to. If another request shares it, that request keeps the one that it has.
    pub(crate) fn snapshot_mut(&mut self) -> &mut Snapshot {
        let snapshot = Arc::make_mut(&mut self.snapshot);
        snapshot.directories = Arc::default();
        snapshot
    }

    /// Makes sure that the run that counts sees every change that was made before the request began. Without this,
    /// the mirror may lack a change that is still on its way from the server.
    pub fn require_current(&self) {
        self.missed.borrow_mut().latest_changes |= self.may_lag;
    }

    /// Ends this run if anything is missing. Call it before drawing a conclusion from something's absence,
    /// which would otherwise fetch facts that turn out to be needless.
    pub fn complete(&self) -> Result<()> {
        if self.missed.borrow().is_empty() {
            Ok(())
        } else {
            Err(Kind::Failed.error("some facts have not been fetched yet"))
        }
    }

    /// An entity's state; `None` if there is no such entity.
    pub fn state(&self, entity: &str) -> Option<&State> {
        // One malformed id, from a script say, would make the server refuse the whole subscription.
        if !self.snapshot.watched.holds(entity) && id::is_normal(entity) {
            self.missed.borrow_mut().states.ids.insert(entity.to_owned());
        }
        let is_visible = self.is_visible(entity);
        self.snapshot.states.get(entity).filter(|_| is_visible)
    }

    /// The states in some domains, or in all if none is given, in the order of their ids.
    pub fn states(&self, domains: &[&str]) -> Vec<&State> {
        if !self.snapshot.watched.everything {
            let wanted = &mut self.missed.borrow_mut().states;
            wanted.everything |= domains.is_empty();
            let new = domains.iter().filter(|domain| !self.snapshot.watched.domains.contains(**domain));
            wanted.domains.extend(new.map(|domain| (*domain).to_owned()));
        }
        let mut states = self.snapshot.states.in_domains(domains);
        if self.is_scoped() {
            states.retain(|state| self.is_visible(&state.entity_id));
        }
        states
    }

    /// Like [`states`](Self::states), for a caller that will go on to their entries. See [`PrefetchHints`].
    pub(crate) fn candidates(&self, domains: &[&str]) -> Vec<&State> {
        let states = self.states(domains);
        match self.hints.as_ref().filter(|_| !self.is_scoped()) {
            Some(hints) if self.snapshot.watched.covers(domains) => hints.note(domains, &states),
            Some(hints) => hints.recall(domains).lines().for_each(|id| _ = self.entry(id)),
            None => {}
        }
        states
    }

    /// An entity's registry entry, if it has one.
    pub fn entry(&self, entity: &str) -> Option<&Entry> {
        let entry = self.snapshot.entries.get(entity);
        if entry.is_none() && id::is_normal(entity) {
            self.missed.borrow_mut().entries.insert(entity.to_owned());
        }
        entry?.as_ref()
    }

    /// The entities that are not groups behind `entity`: itself, or its members at any depth.
    pub fn leaves<'a>(&'a self, entity: &'a str) -> Vec<&'a str> {
        let (mut leaves, mut seen, mut open) = (Vec::new(), HashSet::new(), vec![entity]);
        while let Some(next) = open.pop() {
            if seen.insert(next) {
                let members = self.state(next).map(State::members).unwrap_or_default();
                leaves.extend(members.is_empty().then_some(next));
                open.extend(members.into_iter().rev());
            }
        }
        leaves
    }

    /// The areas.
    pub fn areas(&self) -> &[Area] {
        self.list(Read::Areas)
    }

    /// The floors.
    pub fn floors(&self) -> &[Floor] {
        self.list(Read::Floors)
    }

    /// The services.
    pub fn services(&self) -> Option<&ServiceCatalogue> {
        self.ask(Read::GetServices)
    }

    /// Whose token this is.
    pub fn user(&self) -> Option<&User> {
        self.ask(Read::CurrentUser)
    }

    /// Whether the token is an admin's.
    pub fn is_admin(&self) -> bool {
        self.user().is_some_and(|user| user.is_admin)
    }

    /// The server's own settings.
    pub fn about(&self) -> Option<&About> {
        self.ask(Read::GetConfig)
    }

    /// The time now, in the house's own zone.
    pub fn local_now(&self) -> chrono::DateTime<chrono_tz::Tz> {
        self.clock.now().with_timezone(&self.zone())
    }

    /// The house's own time zone.
    pub(crate) fn zone(&self) -> chrono_tz::Tz {
        self.about().and_then(|about| about.time_zone.parse().ok()).unwrap_or_default()
    }

    pub(crate) fn devices(&self) -> &[Device] {
        self.list(Read::Devices)
    }

    pub(crate) fn device_of(&self, entry: &Entry) -> Option<&Device> {
        let id = entry.device_id.as_ref()?;
        self.devices().iter().find(|device| device.id == *id)
    }

    /// The options of a helper that was set up in the app, as an object. Only an admin can read them.
    pub(crate) fn helper_options(&self, entry: &Entry) -> Option<&Value> {
        self.definition(Definition::HelperOptions(entry.config_entry_id.clone()?))
    }

    /// What a scene that was saved in the app sets, by entity. Only an admin can read it.
    pub(crate) fn saved_scene(&self, scene: &State) -> Option<&Value> {
        self.definition(Definition::Scene(scene.text("id")?.to_owned()))?.get("entities")
    }

    pub(crate) fn definition(&self, wanted: Definition) -> Option<&Value> {
        if !self.is_admin() {
            return None;
        }
        let known = self.snapshot.definitions.get(&wanted);
        if known.is_none() {
            self.missed.borrow_mut().definitions.insert(wanted);
        }
        known?.as_ref()
    }

    /// Every registry entry, without aliases. It is large: prefer [`entry`](Self::entry).
    pub(crate) fn registry(&self) -> &[Entry] {
        self.list(Read::Registry)
    }

    /// The integration behind an entity, also for one outside the registry.
    pub(crate) fn platform(&self, entity: &str) -> Option<&str> {
        match self.entry(entity) {
            Some(entry) => Some(&entry.platform),
            None if self.snapshot.entries.contains_key(entity) => {
                Some(&self.ask::<Sources>(Read::Sources)?.get(entity)?.domain)
            }
            None => None,
        }
    }

    /// The entities of some integrations.
    pub(crate) fn provided_by<'a>(&'a self, platforms: &[&str]) -> impl Iterator<Item = &'a str> {
        let all = self.ask::<Sources>(Read::Sources).into_iter().flatten();
        all.filter(|(_, source)| platforms.contains(&source.domain.as_str())).map(|(id, _)| id.as_str())
    }

    /// What the server relates to an item; `None` if it cannot tell.
    pub(crate) fn related(&self, kind: &str, item: &str) -> Option<&Related> {
        self.attempt(Read::Related.with(json!({"item_type": kind, "item_id": item})))?.ok()
    }

    /// The entities that the areas, floors, labels and devices of a target cover; `None` if it names none.
    pub(crate) fn expand(&self, target: &TargetFields) -> Option<&Expansion> {
        if target.indirect.is_empty() {
            return None;
        }
        self.ask(Read::ExtractFromTarget.with(json!({"target": target.indirect, "expand_group": false})))
    }

    /// The configuration of a script or automation; `None` if the token may not read it.
    pub(crate) fn config(&self, entity: &str) -> Option<&Value> {
        let query = self.is_admin().then(|| Query::config_of(entity))?;
        self.attempt::<Value>(query)?.ok()?.get("config").filter(|config| config.is_object())
    }

    /// What a service that only reads answers for an entity. An error concerns that entity alone.
    pub(crate) fn response<T: DeserializeOwned + Send + Sync + 'static>(
        &self,
        service: &Service,
        entity: &str,
        data: Value,
    ) -> Result<Option<&T>> {
        #[derive(serde::Deserialize)]
        struct Answer<T> {
            response: HashMap<String, T>,
        }
        if self.state(entity).is_some_and(|state| !state.is_available()) {
            return Err(Kind::Failed.error(format!("{entity} is unavailable")));
        }
        let answer =
            Query::response(service, entity, data).and_then(|query| self.attempt::<Answer<T>>(query)).transpose();
        Ok(answer.map_err(|rejection| rejection.error().about(entity))?.and_then(|answer| answer.response.get(entity)))
    }

    fn list<T: DeserializeOwned + Send + Sync + 'static>(&self, read: Read) -> &[T] {
        self.ask::<Vec<T>>(read).map_or(&[], Vec::as_slice)
    }

    /// The answer to a query that has to succeed.
    pub(crate) fn ask<T: DeserializeOwned + Send + Sync + 'static>(&self, query: impl Into<Query>) -> Option<&T> {
        self.attempt(query.into())?.map_err(|rejection| self.fail(rejection.error())).ok()
    }

    /// The answer to a query that the server may refuse.
    pub(crate) fn attempt<T: DeserializeOwned + Send + Sync + 'static>(
        &self,
        query: Query,
    ) -> Option<Result<&T, &Rejection>> {
        let Some(answer) = self.snapshot.answers.get(&query) else {
            self.missed.borrow_mut().queries.insert(query);
            return None;
        };
        let value = match answer.parse::<T>() {
            Ok(value) => value,
            Err(rejection) => return Some(Err(rejection)),
        };
        if value.is_none() {
            self.fail(Kind::Unreachable.error(format!("Home Assistant's answer to {query} cannot be read")));
        }
        value.map(Ok)
    }

    fn fail(&self, error: Error) {
        self.missed.borrow_mut().fault.get_or_insert(error);
    }
}
