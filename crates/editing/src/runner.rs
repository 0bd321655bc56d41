//! An automation or script of the house.

use hass::edit::{Document, Item, digest, with_current_keys};
use hass::{Facts, Origin, State};
use kit::{Error, Kind, Result};
use serde_json::{Value, json};

use crate::draft::VERSION_COMMENT;
use crate::masks::Masks;
use crate::yaml;

/// The domains of what runs steps.
pub const DOMAINS: [&str; 2] = ["automation", "script"];

/// An automation or script.
pub struct Runner<'a> {
    /// Its entity.
    pub state: &'a State,
    /// Its place in a file; `None` for an automation without an `id`.
    pub item: Option<Item>,
    /// The name that was typed, if it took a correction of its spelling to get here.
    pub guessed_from: Option<String>,
}

/// An item as `show` prints it.
pub struct Shown {
    /// Where it is stored.
    pub item: Item,
    /// It, with placeholders for its secrets. A script stands under its id, as in `scripts.yaml`.
    pub document: Value,
    /// The version that was read.
    pub version: String,
}

impl Shown {
    /// The YAML, with the version in a comment.
    pub fn yaml(&self) -> String {
        format!("{VERSION_COMMENT}{}\n{}", self.version, yaml::write(&self.document))
    }
}

/// The version of a stored configuration.
pub fn version_of(stored: &Value) -> String {
    digest(with_current_keys(stored))
}

impl<'a> Runner<'a> {
    /// The one that `name` means: an entity id, the `id` in its file, or a name. With `is_exact`, a name is never guessed.
    pub fn find(facts: &'a Facts, name: &str, is_exact: bool) -> Result<Self> {
        let all = facts.states(&DOMAINS);
        facts.user();
        let by_id = |state: &&&State| state.entity_id == name || state.text("id") == Some(name);
        let is_by_key = hass::id::is_slug(name) && !all.iter().any(|state| by_id(&state));
        let scripts = all.iter().filter(|state| is_by_key && state.domain() == "script");
        // Collecting asks for all the entries in one round trip.
        let entries: Vec<_> = scripts.filter_map(|state| Some((state, facts.entry(&state.entity_id)?))).collect();
        let by_key = entries.into_iter().find(|(_, entry)| entry.unique_id == name).map(|(state, _)| state);
        if let Some(state) = all.iter().find(by_id).or(by_key) {
            return Ok(Self::of(facts, state));
        }
        let found = facts.find(name, &DOMAINS).map_err(|error| error.hint("automation-ctl list"))?;
        let not_one = || {
            let runners = found.iter().map(|target| &target.id).filter(|id| DOMAINS.contains(&hass::id::domain(id)));
            let error = Kind::NotFound.error(format!("{name:?} is not the name of one automation or script"));
            error.candidates(runners.take(12)).hint("automation-ctl list")
        };
        let [one] = &found[..] else { return Err(not_one()) };
        let state = facts.state(&one.id).filter(|state| DOMAINS.contains(&state.domain())).ok_or_else(not_one)?;
        let is_whole = |own: &str| language::names::fold(own) == language::names::fold(name);
        let object_id = state.entity_id.split('.').nth(1).unwrap_or_default();
        if one.origin != Origin::Named
            || is_exact && ![state.name(), &state.entity_id, object_id].into_iter().any(is_whole)
        {
            return Err(not_one());
        }
        Ok(Self { guessed_from: one.guessed_from.clone(), ..Self::of(facts, state) })
    }

    /// The one with this state.
    pub fn of(facts: &Facts, state: &'a State) -> Self {
        let item = match state.domain() {
            "script" => facts
                .entry(&state.entity_id)
                .and_then(|entry| entry.unique_id.as_str())
                .map(|id| Item::Script(id.into())),
            _ => state.text("id").map(|id| Item::Automation(id.into())),
        };
        Self { state, item, guessed_from: None }
    }

    /// Its entry in `automations.yaml` or `scripts.yaml`. It is an error if the server cannot edit it.
    pub fn stored(&self, facts: &Facts) -> Result<(Item, Value)> {
        facts.require_admin("reading or changing an automation or script")?;
        facts.complete()?;
        let item = self.item.clone().ok_or_else(|| {
            Kind::Failed
                .error(format!("{} has no id, so Home Assistant cannot edit it", self.state.entity_id))
                .hint("give it an `id` in its YAML file")
        })?;
        let stored = facts.document(&item)?.readable(&item)?.ok_or_else(|| lives_elsewhere(self.state))?;
        Ok((item, stored))
    }

    /// It as `show` prints it.
    pub fn shown(&self, facts: &Facts) -> Result<Shown> {
        let (item, stored) = self.stored(facts)?;
        let masked = Masks::default().hide(&stored);
        let document = if let Item::Script(id) = &item { json!({id: masked}) } else { masked };
        Ok(Shown { item, document, version: version_of(&stored) })
    }

    /// The configuration that it runs with. Its secrets are resolved.
    pub(crate) fn loaded(&self, facts: &'a Facts, purpose: &str) -> Result<&'a Value> {
        facts.require_admin(purpose)?;
        facts.loaded_config(&self.state.entity_id).ok_or_else(|| {
            let entity = &self.state.entity_id;
            Kind::Failed.error(format!("{entity} is not loaded: no YAML file defines it any more"))
        })
    }

    /// Whether its values may be shown. One from a package, or from a file that uses `!secret`, may hold secrets anywhere.
    pub(crate) fn is_free_of_secrets(&self, facts: &Facts) -> bool {
        self.item.as_ref().is_some_and(|item| matches!(facts.document(item), Ok(Document::Present(_))))
    }
}

/// The refusal for an entity that the server's editor does not see. Saving its id would displace the original.
pub(crate) fn lives_elsewhere(state: &State) -> Error {
    let (entity, domain) = (&state.entity_id, state.domain());
    if is_orphan(state) {
        return Kind::Failed.error(format!("{entity} is left over: no YAML file defines it any more"));
    }
    Kind::Failed
        .error(format!("{entity} is not in {domain}s.yaml, but in a package or another file"))
        .hint("Home Assistant's API cannot edit it there; edit that file by hand")
}

/// Whether only the registry still knows an entity.
pub(crate) fn is_orphan(state: &State) -> bool {
    state.attributes.get("restored") == Some(&Value::Bool(true))
}
