//! The whole house behind one lock, and the one place where states are published.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::AbortHandle;

use super::calendar_event::CalendarEvent;
use super::{Change, Context, Entity, Patch, State, ids, rfc3339};
use crate::devices;
use crate::house::{Area, Track};
use crate::json::Map;

/// How many changes history and the logbook keep.
const HISTORY_LIMIT: usize = 50_000;

/// A shared handle on the state of the home. Its lock is never held across an `await`.
#[derive(Clone)]
pub struct SharedHome(Arc<Mutex<HomeState>>);

impl SharedHome {
    pub fn new(home: HomeState) -> Self {
        Self(Arc::new(Mutex::new(home)))
    }

    pub fn lock(&self) -> MutexGuard<'_, HomeState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
pub struct User {
    pub id: String,
    pub name: &'static str,
    pub is_admin: bool,
    token: String,
}

impl User {
    pub fn new(name: &'static str, is_admin: bool, token: &str) -> Self {
        Self { id: ids::fresh(), name, is_admin, token: token.to_owned() }
    }
}

pub struct Subscription {
    pub id: u64,
    pub outbox: UnboundedSender<Value>,
    pub interest: SubscriptionFilter,
}

pub enum SubscriptionFilter {
    /// Events of one type, or of all.
    Events(Option<String>),
    /// Compressed changes of the entities whose ids pass this test.
    Entities(Box<dyn Fn(&str) -> bool + Send>),
}

impl Subscription {
    pub fn send(&self, event: Value) {
        // A connection that has gone is forgotten at the next event.
        drop(self.outbox.send(json!({"id": self.id, "type": "event", "event": event})));
    }
}

#[derive(Default)]
pub struct HomeState {
    pub entities: BTreeMap<String, Entity>,
    pub areas: Vec<Area>,
    pub users: Vec<User>,
    pub tracks: Arc<[Track]>,
    pub device_delay: Duration,
    pub calendars: HashMap<String, Vec<CalendarEvent>>,
    pub todo_lists: HashMap<String, Vec<Map>>,
    /// The trace of the last finished run of each script and automation, by domain and unique id.
    pub traces: HashMap<(String, String), Value>,
    pub notifications: BTreeMap<String, Value>,
    /// The runs of each script and automation.
    pub runs: HashMap<String, Vec<AbortHandle>>,
    pub history: VecDeque<Change>,
    pub subscriptions: Vec<Subscription>,
    pub(super) automations: Option<UnboundedSender<Change>>,
}

impl HomeState {
    /// The user with this token. A miss is reported to the owner, as every failed login is.
    pub fn log_in(&mut self, token: &str) -> Option<User> {
        let user = self.users.iter().find(|user| user.token == token).cloned();
        if user.is_none() {
            self.report_failed_login();
        }
        user
    }

    pub fn report_failed_login(&mut self) {
        let message = "Login attempt or request with invalid authentication from localhost.";
        self.notify("http-login", Some("Login attempt failed"), message);
    }

    pub fn notify(&mut self, id: &str, title: Option<&str>, message: &str) {
        let created = rfc3339(crate::clock::now());
        let notification = json!({"message": message, "notification_id": id, "title": title, "created_at": created});
        self.notifications.insert(id.to_owned(), notification);
    }

    pub fn state(&self, id: &str) -> Option<&State> {
        self.entities.get(id)?.published.as_deref()
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.entities.values().filter_map(|entity| entity.published.as_deref())
    }

    pub fn in_domain<'a>(&'a self, domain: &'a str) -> impl Iterator<Item = &'a Entity> {
        self.entities.values().filter(move |entity| entity.domain() == domain)
    }

    pub fn registered(&self) -> impl Iterator<Item = &Entity> {
        self.entities.values().filter(|entity| !entity.row.unregistered)
    }

    pub fn area_of(&self, entity: &Entity) -> Option<&Area> {
        self.areas.iter().find(|area| Some(&area.area_id) == entity.row.area_id.as_ref())
    }

    /// Adds an entity, or replaces the one that has its id.
    pub fn add(&mut self, mut entity: Entity) {
        let id = entity.id().to_owned();
        entity.published = self.entities.remove(&id).and_then(|old| old.published);
        let first = self.mirror(&entity).unwrap_or_default();
        self.entities.insert(id.clone(), entity);
        self.update(&id, first, &Context::anonymous());
    }

    pub fn remove(&mut self, id: &str) {
        if let Some(entity) = self.entities.remove(id) {
            let change = Change { entity_id: id.to_owned(), old: entity.published, new: None };
            self.announce(change, &Context::anonymous());
        }
    }

    /// Changes an entity. If that shows, listeners hear of it and its groups follow.
    pub fn update(&mut self, id: &str, patch: Patch, context: &Context) {
        let Some(entity) = self.entities.get_mut(id) else { return };
        if let Some(state) = patch.state {
            entity.state = state;
        }
        entity.memory.extend(patch.attributes);
        let attributes = devices::shown_attributes(entity);
        let old = entity.published.clone();
        let same_state = old.as_deref().filter(|old| old.state == entity.state);
        if same_state.is_some_and(|old| old.attributes == attributes) {
            return;
        }
        let now = crate::clock::now();
        entity.published = Some(Arc::new(State {
            entity_id: id.to_owned(),
            state: entity.state.clone(),
            attributes,
            last_changed: same_state.map_or(now, |old| old.last_changed),
            last_updated: now,
            context: context.clone(),
        }));
        let change = Change { entity_id: id.to_owned(), old, new: entity.published.clone() };
        // An entity that is new has no followers yet, and looking would make start-up quadratic.
        let may_have_followers = change.old.is_some();
        self.announce(change, context);
        if may_have_followers {
            self.update_followers(id, context);
        }
    }

    pub fn fire(&mut self, event_type: &str, data: impl Fn() -> Value, context: &Context) {
        self.subscriptions.retain(|subscription| !subscription.outbox.is_closed());
        for subscription in &self.subscriptions {
            if let SubscriptionFilter::Events(wanted) = &subscription.interest
                && wanted.as_deref().is_none_or(|wanted| wanted == event_type)
            {
                subscription.send(json!({
                    "event_type": event_type,
                    "data": data(),
                    "origin": "LOCAL",
                    "time_fired": rfc3339(crate::clock::now()),
                    "context": context,
                }));
            }
        }
    }

    fn announce(&mut self, change: Change, context: &Context) {
        self.fire("state_changed", || change.to_json(), context);
        for subscription in &self.subscriptions {
            if matches!(&subscription.interest, SubscriptionFilter::Entities(wants) if wants(&change.entity_id)) {
                subscription.send(change.compressed());
            }
        }
        if let Some(automations) = &self.automations {
            drop(automations.send(change.clone()));
        }
        if self.history.len() == HISTORY_LIMIT {
            self.history.pop_front();
        }
        self.history.push_back(change);
    }
}
