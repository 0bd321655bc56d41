//! Reading the documents that edits change, and whatever else the server says of its configuration.

use std::borrow::Cow;

use kit::{Error, Kind, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::changes::{Item, Place};
use crate::client::{Definition, Query, Read};
use crate::registry::{Device, Entry};
use crate::{Facts, State, secrets};

/// The codes with which the server says that it has no such thing, or not the integration that would have it.
const NO_SUCH_THING: [&str; 3] = ["not_found", "config_not_found", "unknown_command"];

/// What the server has under an item's id.
#[derive(Debug, Clone, PartialEq)]
pub enum Document {
    /// Nothing.
    Absent,
    /// This.
    Present(Value),
    /// The server cannot read the file.
    Unreadable,
}

impl Document {
    /// The document, or the error for a file that cannot be read.
    pub fn readable(self, item: &Item) -> Result<Option<Value>> {
        let file = match (self, item.in_file()) {
            (Self::Absent, _) => return Ok(None),
            (Self::Present(document), _) => return Ok(Some(document)),
            (Self::Unreadable, Some((domain, _))) => format!("{domain}s.yaml"),
            (Self::Unreadable, None) => return Err(Kind::Failed.error("Home Assistant does not show its settings")),
        };
        let why = "the file uses !secret or has a syntax error, or the config integration is not loaded";
        Err(Kind::Failed
            .error(format!("Home Assistant cannot edit {file}: {why}"))
            .hint(format!("move the items that use !secret from {file} to a package, or mend the file by hand")))
    }
}

/// The error for a token that may not do `what`.
pub fn needs_admin(what: &str) -> Error {
    Kind::Failed
        .error(format!("{what} needs the token of an admin"))
        .hint("use a token made by a user who is an administrator")
}

impl Facts {
    /// Fails unless the token is an admin's. Call it before reading what only an admin may.
    pub fn require_admin(&self, what: &str) -> Result<()> {
        if self.is_admin() { Ok(()) } else { Err(needs_admin(what)) }
    }

    /// The answer to a reading command; `None` if the server has no such thing. One query has to be read as one type.
    pub fn query<T: DeserializeOwned + Send + Sync + 'static>(&self, read: Read, fields: Value) -> Result<Option<&T>> {
        self.optional(read.with(fields))
    }

    fn optional<T: DeserializeOwned + Send + Sync + 'static>(&self, query: Query) -> Result<Option<&T>> {
        match self.attempt(query) {
            Some(Err(rejection)) if NO_SUCH_THING.contains(&rejection.code.as_str()) => Ok(None),
            answer => answer.transpose().map_err(|rejection| rejection.error()),
        }
    }

    /// An item as the server stores it now. Only an admin may ask.
    pub fn document(&self, item: &Item) -> Result<Document> {
        let with_id = |all: &[Value], key: &str, id: &str| all.iter().find(|one| one[key] == id).cloned();
        let found = match item {
            Item::Automation(_) | Item::Script(_) | Item::Scene(_) => {
                let (domain, id) = item.in_file().unwrap_or_default();
                match self.definition(Definition::Stored(domain, id.to_owned())) {
                    Some(stored) => Some(stored.clone()).filter(|stored| !stored.is_null()),
                    None => return Ok(Document::Unreadable),
                }
            }
            Item::HelperOptions(entry) => match self.definition(Definition::HelperOptions(entry.clone())) {
                Some(options) => Some(options.clone()),
                None => return Ok(Document::Unreadable),
            },
            Item::Dashboard(path) => self.dashboard(path.as_deref()).cloned(),
            Item::Energy => self.query::<Value>(Read::EnergyPreferences, Value::Null)?.cloned(),
            Item::Helper(domain, id) => with_id(self.helpers(domain)?, "id", id),
            Item::Entity(id) => self.query::<Value>(Read::Entry, json!({"entity_id": id}))?.cloned(),
            Item::Device(id) => self.devices().iter().find(|device| device.id == *id).map(|device| json!(device)),
            Item::Place(place, id) => with_id(&self.place_entries(*place)?, &format!("{}_id", place.word()), id),
        };
        Ok(found.map_or(Document::Absent, Document::Present))
    }

    /// A dashboard's configuration; `None` if it was never saved, or its YAML file cannot be read.
    pub fn dashboard(&self, url_path: Option<&str>) -> Option<&Value> {
        self.attempt(Read::Dashboard.with(json!({"url_path": url_path})))?.ok()
    }

    /// The helpers of a domain that were made in the app. Those from YAML are not among them.
    pub fn helpers(&self, domain: &str) -> Result<&[Value]> {
        let Some(query) = Query::helpers(domain) else { return Ok(&[]) };
        Ok(self.optional::<Vec<Value>>(query)?.map_or(&[], Vec::as_slice))
    }

    /// Every area, floor or label, with all its fields.
    pub fn place_entries(&self, place: Place) -> Result<Vec<Value>> {
        Ok(match place {
            Place::Area => self.areas().iter().map(|area| json!(area)).collect(),
            Place::Floor => self.floors().iter().map(|floor| json!(floor)).collect(),
            Place::Label => self.query::<Vec<Value>>(Read::Labels, Value::Null)?.cloned().unwrap_or_default(),
        })
    }

    /// The configuration that a script or automation runs with. Its secrets are resolved, so never show or save it.
    pub fn loaded_config(&self, entity: &str) -> Option<&Value> {
        self.config(entity)
    }

    /// `config` itself, or what its blueprint makes of it.
    pub fn expanded<'c>(&self, domain: &str, config: &'c Value) -> Result<Cow<'c, Value>> {
        let Some(instance) = config.get("use_blueprint") else { return Ok(Cow::Borrowed(config)) };
        self.require_admin("reading a blueprint")?;
        let input = instance.get("input").cloned().unwrap_or_else(|| json!({}));
        let fields = json!({"domain": domain, "path": instance["path"], "input": input});
        let answer =
            self.attempt::<Value>(Read::SubstituteBlueprint.with(fields)).transpose().map_err(|rejection| {
                Kind::Usage
                    .error(format!("the blueprint cannot be used: {}", secrets::without(&rejection.message, &[])))
            })?;
        self.complete()?;
        let own = super::keys::with_current_keys(config);
        let mut whole = super::keys::with_current_keys(answer.map_or(&Value::Null, |it| &it["substituted_config"]));
        // As on the server, the instance's own keys win over the blueprint's.
        for (key, value) in own.as_object().into_iter().flatten().filter(|(key, _)| *key != "use_blueprint") {
            whole[key] = value.clone();
        }
        Ok(Cow::Owned(whole))
    }

    /// The entity of an automation, script or scene that has this id, from whichever file it was loaded.
    pub fn entity_of(&self, item: &Item) -> Option<&State> {
        let (domain, id) = item.in_file()?;
        if domain == "script" {
            return self.state(self.script_of(&crate::Service::new(domain, id))?);
        }
        self.states(&[domain]).into_iter().find(|state| state.text("id") == Some(id))
    }

    /// Every device.
    pub fn all_devices(&self) -> &[Device] {
        self.devices()
    }

    /// Every registry entry, without aliases. It is large.
    pub fn all_entries(&self) -> &[Entry] {
        self.registry()
    }

    /// The entities of some integrations, in order.
    pub fn entities_of(&self, platforms: &[&str]) -> Vec<&str> {
        let mut entities: Vec<_> = self.provided_by(platforms).collect();
        entities.sort_unstable();
        entities
    }

    /// The options of a helper that was set up in the app. Only an admin can read them.
    pub fn options_of(&self, entry: &Entry) -> Option<&Value> {
        self.helper_options(entry)
    }

    /// What the server has logged since `since`, in seconds since 1970, newest first. `source` is an automation's entity
    /// id, of which only errors count, or a domain.
    pub fn logged(&self, source: &str, since: f64) -> Result<Vec<&str>> {
        let logger = format!("homeassistant.components.{source}");
        let log = self.query::<Vec<Value>>(Read::SystemLog, Value::Null)?.into_iter().flatten();
        let is_meant = |entry: &&Value| {
            let is_grave = entry["level"] == "ERROR" || !source.contains('.');
            entry["name"] == *logger && is_grave && entry["timestamp"].as_f64() > Some(since)
        };
        Ok(log.filter(is_meant).filter_map(|entry| entry["message"].as_array()?.last()?.as_str()).collect())
    }
}
