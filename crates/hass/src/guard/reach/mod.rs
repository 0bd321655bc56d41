//! Everything that some calls can move, by every route that can be seen.
//!
//! This is one breadth-first search. A [`Node`] is something that may happen in the house, and visiting it queues
//! what may follow. No node is visited twice, so the work grows with the house and a chain may have any length.

mod calls;
mod changes;
mod devices;
mod edits;
mod indexing;
mod listeners;
mod route;
mod scopes;
mod scripts;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet, VecDeque};

pub(super) use devices::HIDDEN_MEMBERS;
use listeners::Listeners;
pub(super) use route::Route;
use route::RouteKey;
use serde_json::{Map, Value};

use super::config::variables::Inputs;
use super::critical::{self, CriticalReason};
use super::{Rules, tables};
use crate::model::target;
use crate::{Call, Facts, State, id};

/// The action of a step whose service is a template, or of a device action: it could be any.
const ANY: &str = "*";
/// The action of a scene on a member, where it could go either way.
const RESTORE: &str = "restore";

/// From this length of a chain on, all scripts and scenes are fetched at once, and not one round trip for each link.
const LONG_CHAIN: usize = 6;

/// One thing that a call reaches.
#[derive(Debug)]
pub(super) struct Reached {
    pub route: Route,
    pub what: Destination,
    /// For an entity, the name of what is done to it.
    pub action: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Destination {
    /// An entity, and why this action on it is critical if it is.
    Entity(Option<CriticalReason>),
    /// A group, which is judged by its members.
    Group,
    /// A lock or entrance on the same device as the button or switch before it in the chain.
    Neighbour { of_button: bool },
    /// A service that is aimed at no entity.
    Service,
    /// Something that cannot be seen into, and why.
    Unseen(&'static str),
    /// Steps that the guard would follow if it were shown them, and why it is not. They may move anything.
    Hidden(&'static str),
    /// A key's call that only the owner may permit, and why.
    ForOwner(&'static str),
    /// Something that an edit changes, and why that is critical or, as a way round the guard, refused.
    Edit { is_refused: bool, reason: String },
}

/// What is done to an entity.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Action {
    /// The name of the service without its domain, or [`ANY`] or [`RESTORE`].
    name: String,
    /// The option that a `select_option` chooses, if it is known.
    option: Option<String>,
    /// The variables that a script gets.
    inputs: Inputs,
}

impl Action {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), option: None, inputs: Inputs::default() }
    }

    /// What a scene does to one of its members, if `entities` is the scene's definition.
    fn of_scene(member: &str, entities: Option<&Value>) -> Self {
        let wanted = entities.map_or(&Value::Null, |entities| &entities[member]);
        let state = wanted.get("state").unwrap_or(wanted).as_str().unwrap_or_default();
        let has_position = wanted.get("current_position").is_some_and(|position| *position != 0);
        Self::named(match (id::domain(member), state) {
            ("lock", "locked") => "lock",
            ("lock", "unlocked") => "unlock",
            ("lock", "open") => "open",
            ("cover", "closed") if !has_position => "close_cover",
            ("alarm_control_panel", "disarmed") => "alarm_disarm",
            ("alarm_control_panel", "armed_away") => "alarm_arm_away",
            ("alarm_control_panel", "armed_home") => "alarm_arm_home",
            ("alarm_control_panel", "armed_night") => "alarm_arm_night",
            _ => RESTORE,
        })
    }

    /// The state that it leaves a helper in, where that is known.
    fn new_state(&self) -> Option<String> {
        let switched = self.name.strip_prefix("turn_").filter(|state| ["on", "off"].contains(state));
        switched.map(str::to_owned).or_else(|| self.option.clone())
    }
}

/// Something that may happen in the house.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Node {
    /// An entity gets an action.
    Entity(String, Action),
    /// An old-style group hands an action on to its members in these domains.
    Group(String, Action, Vec<String>),
    /// Any entity of a domain may get an action.
    Domain(String, Action),
    /// A script or automation runs its steps.
    Run(String, Inputs),
    /// An entity's state changes, to this one if that is known.
    Change(String, Option<String>),
    /// An event is fired with at least this data.
    Event(String, Map<String, Value>),
    /// A helper changes, and with it perhaps any entity that is computed from unknown states.
    Recompute,
}

/// How far a search looks beyond the steps that the calls themselves take.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Not at all.
    OwnSteps,
    /// Into the automations that they set off. Any computed entity may follow any helper.
    Listeners,
    /// The same, after reading the definitions of computed entities. That takes two requests for each.
    Definitions,
}

/// The house as a graph. Searches of it share the indexes, each of which is built when it is first needed.
pub(super) struct Graph<'a> {
    facts: &'a Facts,
    rules: &'a Rules,
    listeners: OnceCell<Listeners<'a>>,
    listeners_by_definitions: OnceCell<Listeners<'a>>,
    by_registry_id: OnceCell<HashMap<&'a str, &'a str>>,
}

impl<'a> Graph<'a> {
    pub fn new(facts: &'a Facts, rules: &'a Rules) -> Self {
        let (listeners, listeners_by_definitions, by_registry_id) = Default::default();
        Self { facts, rules, listeners, listeners_by_definitions, by_registry_id }
    }

    /// What each call reaches through its target, or through its service and data if it has none.
    pub fn reach_of_calls(&self, calls: &[(&Call, Option<&str>)]) -> Vec<Reached> {
        self.search(|search| {
            for (origin, (call, target)) in calls.iter().enumerate() {
                match call.changes() {
                    Some(changes) => search.changes(changes, &Route::start(origin)),
                    None => search.request(call, *target, &Route::start(origin)),
                }
            }
        })
    }

    /// What any action on an entity reaches.
    pub fn reach_of_entity(&self, entity: &str) -> Vec<Reached> {
        self.search(|search| search.entity(entity, &Action::named(ANY), &Route::start(0)))
    }

    /// What the automations that listen to an entity reach.
    pub fn reach_of_listeners(&self, entity: &str) -> Vec<Reached> {
        self.search(|search| search.changed(entity, None, &Route::start(0).then(entity).indirect()))
    }

    fn search(&self, start: impl Fn(&mut Search<'_, 'a>)) -> Vec<Reached> {
        let search = |depth| {
            let mut search = Search::new(self, depth);
            start(&mut search);
            search.finish()
        };
        let found = search(Depth::Listeners);
        if found.iter().any(|reached| reached.route.is_uncertain) && self.facts.complete().is_ok() {
            return search(Depth::Definitions);
        }
        found
    }

    /// The entity that a configuration means by `text`: an id in any case, or the registry's own id.
    fn entity_written_as(&self, text: &str) -> Option<String> {
        let text = text.trim();
        if text.len() != 32 || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return id::normalise(text);
        }
        let entries = || self.facts.registry().iter().map(|entry| (entry.id.as_str(), entry.entity_id.as_str()));
        self.by_registry_id.get_or_init(|| entries().collect()).get(text).map(|entity| (*entity).to_owned())
    }
}

/// Asks for what following an entity will take, as far as its id tells, which saves round trips.
pub(crate) fn prefetch_for(facts: &Facts, entity: &str) {
    facts.entry(entity);
    let domain = id::domain(entity);
    if matches!(domain, "script" | "scene" | "automation") || tables::is_helper(domain) {
        facts.user();
        facts.states(&listeners::DOMAINS);
    }
}

/// The entities in the data of `scene.apply` or `scene.create`, as they were written.
pub(crate) fn scene_members(data: &Map<String, Value>) -> Vec<String> {
    let keys = data.get("entities").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned();
    keys.chain(data.get("snapshot_entities").map(target::items).unwrap_or_default()).collect()
}

struct Search<'g, 'a> {
    graph: &'g Graph<'a>,
    facts: &'a Facts,
    rules: &'a Rules,
    depth: Depth,
    queue: VecDeque<(Node, Route)>,
    seen: HashSet<(Node, RouteKey)>,
    found: Vec<Reached>,
    /// The disabled automations that the calls may enable.
    enabled: HashSet<String>,
    /// The runs of disabled automations, which happen only if the calls enable them.
    suspended: HashMap<String, Vec<(Node, Route)>>,
    /// How many different inputs each script has been followed with.
    runs: HashMap<String, usize>,
    has_fetched_everything: bool,
}

impl<'g, 'a> Search<'g, 'a> {
    fn new(graph: &'g Graph<'a>, depth: Depth) -> Self {
        Self {
            graph,
            facts: graph.facts,
            rules: graph.rules,
            depth,
            queue: VecDeque::new(),
            seen: HashSet::new(),
            found: Vec::new(),
            enabled: HashSet::new(),
            suspended: HashMap::new(),
            runs: HashMap::new(),
            has_fetched_everything: false,
        }
    }

    fn finish(mut self) -> Vec<Reached> {
        while let Some((node, route)) = self.queue.pop_front() {
            match node {
                Node::Entity(entity, action) => self.visit_entity(&entity, &action, &route),
                Node::Group(group, action, domains) => self.visit_group(&group, &action, &domains, &route),
                Node::Domain(domain, action) => self.visit_domain(&domain, &action, &route),
                Node::Run(entity, inputs) => self.visit_run(&entity, &inputs, &route),
                Node::Change(entity, new_state) => self.visit_change(&entity, new_state.as_deref(), &route),
                Node::Event(kind, data) => self.visit_event(&kind, &data, &route),
                Node::Recompute => self.visit_computed(&route),
            }
        }
        self.found
    }

    fn push(&mut self, node: Node, route: Route) {
        if self.seen.insert((node.clone(), route.key())) {
            self.queue.push_back((node, route));
        }
    }

    /// `route` with one more link, for which the owner may vouch.
    fn via(&self, route: &Route, link: &str) -> Route {
        let mut route = route.then(link);
        route.is_trusted |= self.rules.trusted_entities.matches(link);
        route
    }

    fn entity(&mut self, entity: &str, action: &Action, route: &Route) {
        self.push(Node::Entity(entity.to_owned(), action.clone()), self.via(route, entity));
    }

    /// An entity as a configuration writes it.
    fn written(&mut self, text: &str, action: &Action, route: &Route) {
        if let Some(entity) = self.graph.entity_written_as(text) {
            self.entity(&entity, action, route);
        }
    }

    fn every(&mut self, domains: &[&str], action: &Action, route: &Route) {
        for domain in domains {
            self.push(Node::Domain((*domain).to_owned(), action.clone()), route.clone());
        }
    }

    fn visit_domain(&mut self, domain: &str, action: &Action, route: &Route) {
        // Any entity, on a route that may not be taken at all, is one guess too many for all but locks and the like.
        let is_likely = !route.is_uncertain || self.rules.critical_domains.iter().any(|critical| critical == domain);
        for State { entity_id: entity, .. } in self.facts.states(&[domain]) {
            if is_likely || self.rules.blocked_entities.matches(entity) {
                self.entity(entity, action, route);
            }
        }
    }

    fn visit_entity(&mut self, entity: &str, action: &Action, route: &Route) {
        let domain = id::domain(entity);
        if route.length() >= LONG_CHAIN && matches!(domain, "script" | "scene") {
            self.fetch_all_scripts_and_scenes();
        }
        // A helper is no group and no device, so nothing has to be fetched to go on from it.
        let state = if tables::is_helper(domain) { None } else { self.facts.state(entity) };
        let members = state.map(State::members).unwrap_or_default();
        if !members.is_empty() {
            self.record(Destination::Group, route);
            self.changed_by_key(entity, action, &route.indirect());
            return members.iter().for_each(|member| self.entity(member, action, route));
        }

        let cause = critical::cause(self.facts, self.rules, entity, &action.name);
        let cause = cause.or_else(|| self.disables_protection(state?, action));
        let is_securing = critical::is_securing(self.facts, entity, &action.name);
        let what = Destination::Entity(cause.filter(|_| !(route.is_uncertain && is_securing)));
        self.record_action(what, Some(action.name.clone()), route);

        let onward = route.indirect();
        if tables::is_helper(domain) {
            return self.helper(entity, action, &onward);
        }
        let Some(state) = state else { return };
        match domain {
            "scene" => self.scene(state, action, &onward),
            "script" => self.script(entity, action, &onward),
            "automation" => self.automation(entity, action, &onward),
            _ => {
                self.device(state, action, &onward);
                self.changed_by_key(entity, action, &onward);
            }
        }
    }

    fn fetch_all_scripts_and_scenes(&mut self) {
        if std::mem::replace(&mut self.has_fetched_everything, true) {
            return;
        }
        for state in self.facts.states(&["script", "scene"]).into_iter().filter(|state| state.domain() == "script") {
            self.facts.entry(&state.entity_id);
            self.facts.config(&state.entity_id);
        }
    }

    fn unseen(&mut self, link: &str, why: &'static str, route: &Route) {
        self.record(Destination::Unseen(why), &self.via(route, link));
    }

    fn record(&mut self, what: Destination, route: &Route) {
        self.record_action(what, None, route);
    }

    /// A route that may not be taken at all counts only if it opens something or ends at what is blocked.
    fn record_action(&mut self, what: Destination, action: Option<String>, route: &Route) {
        let is_grave = match what {
            Destination::Entity(Some(_)) | Destination::Neighbour { .. } | Destination::Hidden(_) => true,
            _ => self.rules.blocked_entities.matches(route.end()),
        };
        if is_grave || !route.is_uncertain {
            self.found.push(Reached { route: route.clone(), what, action });
        }
    }
}
