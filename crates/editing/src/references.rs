//! What in the house names an entity. The server's own search misses templates, dashboards and helpers.

use hass::edit::{Item, Read, ids};
use hass::guard::outline::texts;
use hass::{Facts, State};
use kit::Result;
use serde::Serialize;
use serde_json::Value;

use crate::runner::{self, Runner};

/// What no API shows, in words that follow "cannot be searched".
pub const BLIND_SPOTS: &str = "template sensors and other integrations in YAML, ids that a template builds, \
                               and other programs such as Node-RED";

/// The integrations of helpers that follow their source to its new id by themselves.
#[rustfmt::skip]
const FOLLOWING: [&str; 11] = [
    "derivative", "generic_hygrostat", "generic_thermostat", "history_stats", "integration", "mold_indicator",
    "statistics", "switch_as_x", "threshold", "trend", "utility_meter",
];
/// The integrations of helpers that keep the old id.
const STAYING: [&str; 7] = ["bayesian", "compensation", "filter", "group", "min_max", "template", "universal"];
/// The attributes in which an entity shows what it is made from.
const SOURCES: [&str; 5] = ["entity_id", "group_entities", "source", "sensors", "device_trackers"];

/// Something that names an entity.
#[derive(Debug, Clone, Serialize)]
pub struct Reference {
    /// Such as `automation` or `dashboard`.
    pub kind: &'static str,
    /// Its entity id, or a dashboard's URL path.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// What a rename has to do about it.
    #[serde(skip)]
    pub rewrite: Rewrite,
}

/// How a reference comes to have an entity's new id.
#[derive(Debug, Clone)]
pub enum Rewrite {
    /// By itself.
    Follows,
    /// By an edit of this item.
    Edit(Item),
    /// Only by hand, for this reason.
    Impossible(&'static str),
}

const IN_YAML: Rewrite = Rewrite::Impossible("it is defined in YAML that Home Assistant's API cannot edit");

impl Reference {
    fn of(kind: &'static str, state: &State, rewrite: Rewrite) -> Self {
        Self { kind, id: state.entity_id.clone(), name: state.name().to_owned(), rewrite }
    }
}

/// A dashboard that has been saved.
pub(crate) struct Dashboard<'a> {
    pub url_path: Option<&'a str>,
    pub title: &'a str,
    pub config: &'a Value,
    is_yaml: bool,
}

impl Dashboard<'_> {
    pub fn id(&self) -> &str {
        self.url_path.unwrap_or("lovelace")
    }
}

/// Every dashboard that has a configuration.
pub(crate) fn dashboards(facts: &Facts) -> Result<Vec<Dashboard<'_>>> {
    let default = facts.dashboard(None);
    let mut all = Vec::new();
    for listed in facts.query::<Vec<Value>>(Read::Dashboards, Value::Null)?.into_iter().flatten() {
        let (url_path, title) = (listed["url_path"].as_str(), listed["title"].as_str().unwrap_or_default());
        let config = url_path.and_then(|path| facts.dashboard(Some(path)));
        all.extend(config.map(|config| Dashboard { url_path, title, config, is_yaml: listed["mode"] == "yaml" }));
    }
    // Newer releases list the default dashboard too.
    if let Some(config) = default.filter(|_| all.iter().all(|dashboard| dashboard.id() != "lovelace")) {
        all.push(Dashboard { url_path: None, title: "Overview", config, is_yaml: false });
    }
    Ok(all)
}

/// Everything in the house that names `entity`, which need not exist.
pub fn find(facts: &Facts, entity: &str) -> Result<Vec<Reference>> {
    let states = facts.states(&["automation", "script", "scene", "group", "person"]);
    let (entry, dashboards) = (facts.entry(entity), dashboards(facts)?);
    let energy = facts.query::<Value>(Read::EnergyPreferences, Value::Null)?;
    let mut found = helpers(facts, entity);
    facts.require_admin("searching automations and scripts")?;
    for state in states {
        match state.domain() {
            "automation" | "script" => {
                let Some(config) = facts.loaded_config(&state.entity_id) else { continue };
                let kind = runner::DOMAINS[usize::from(state.domain() == "script")];
                if ids::is_named_in(config, entity) {
                    let item = Runner::of(facts, state).item;
                    found.push(Reference::of(
                        kind,
                        state,
                        item.map_or(Rewrite::Impossible("it has no id"), Rewrite::Edit),
                    ));
                } else if entry.is_some_and(|entry| uses_lasting_name(config, entry)) {
                    found.push(Reference::of(kind, state, Rewrite::Follows));
                }
            }
            _ if !is_made_from(state, entity) => {}
            "scene" => {
                let item = state.text("id").map(|id| Rewrite::Edit(Item::Scene(id.to_owned())));
                found.push(Reference::of("scene", state, item.unwrap_or(Rewrite::Impossible("it has no id"))));
            }
            "group" => found.push(Reference::of("group", state, IN_YAML)),
            _ => found.push(Reference::of(
                "person",
                state,
                Rewrite::Impossible("a person's trackers are set in the app"),
            )),
        }
    }
    for dashboard in dashboards.iter().filter(|dashboard| ids::is_named_in(dashboard.config, entity)) {
        let item = Item::Dashboard(dashboard.url_path.map(str::to_owned));
        let rewrite = if dashboard.is_yaml { IN_YAML } else { Rewrite::Edit(item) };
        found.push(Reference { kind: "dashboard", id: dashboard.id().into(), name: dashboard.title.into(), rewrite });
    }
    if energy.is_some_and(|preferences| ids::is_named_in(preferences, entity)) {
        let rewrite = Rewrite::Edit(Item::Energy);
        found.push(Reference { kind: "energy", id: "energy".into(), name: "Energy dashboard".into(), rewrite });
    }
    found.sort_by(|a, b| (a.kind, &a.id).cmp(&(b.kind, &b.id)));
    Ok(found)
}

/// The ids of what would stop working without `entity`.
pub(crate) fn dependants(facts: &Facts, entity: &str) -> Result<Vec<String>> {
    let others = find(facts, entity)?.into_iter().filter(|other| other.id != entity && other.kind != "dashboard");
    Ok(others.map(|other| other.id).collect())
}

/// Whether a configuration uses the registry's own id, as a device trigger does, or a script's service.
fn uses_lasting_name(config: &Value, entry: &hass::registry::Entry) -> bool {
    let script = entry.unique_id.as_str().filter(|_| entry.platform == "script");
    texts(config).into_iter().any(|text| text == entry.id || script.is_some() && text.strip_prefix("script.") == script)
}

fn is_made_from(state: &State, entity: &str) -> bool {
    SOURCES.iter().filter_map(|name| state.attributes.get(*name)).any(|sources| ids::is_named_in(sources, entity))
}

/// The groups and other helpers that are made from `entity`.
fn helpers(facts: &Facts, entity: &str) -> Vec<Reference> {
    let mut found = Vec::new();
    for helper in facts.entities_of(&[&FOLLOWING[..], &STAYING[..]].concat()) {
        let (state, entry) = (facts.state(helper), facts.entry(helper));
        let Some(state) = state.filter(|state| state.domain() != "group" && state.entity_id != entity) else {
            continue;
        };
        let is_group = entry.map_or(!state.members().is_empty(), |entry| entry.platform == "group");
        let kind = if is_group { "group" } else { "helper" };
        let Some((entry, config_entry)) = entry.and_then(|entry| Some((entry, entry.config_entry_id.clone()?))) else {
            found.extend(is_made_from(state, entity).then(|| Reference::of(kind, state, IN_YAML)));
            continue;
        };
        // Reading the options takes two requests. A group shows its members anyway, unless it is unavailable.
        let is_in_options = || {
            let shows_all = is_group && state.attributes.contains_key("entity_id");
            !shows_all && facts.options_of(entry).is_some_and(|options| ids::is_named_in(options, entity))
        };
        if is_made_from(state, entity) || entry.wraps() == Some(entity) || is_in_options() {
            let follows = FOLLOWING.contains(&entry.platform.as_str());
            let rewrite = if follows { Rewrite::Follows } else { Rewrite::Edit(Item::HelperOptions(config_entry)) };
            found.push(Reference::of(kind, state, rewrite));
        }
    }
    found
}
