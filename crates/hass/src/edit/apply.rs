//! Making permitted changes, seeing that the server has loaded them, and taking them back if it has not.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use kit::{Error, Kind, Result};
use serde_json::{Map, Value, json};

use super::changes::{Changes, Edit, Item, Rename};
use super::own_files;
use crate::client::Read;
use crate::facts::link::Incoming;
use crate::facts::session::Session;
use crate::guard::Permitted;
use crate::{Facts, House, State, secrets};

/// How long a reload may take. It reads every YAML file, which is slow on a small machine.
const RELOAD_TIME: Duration = Duration::from_secs(30);
/// How long an entity gets to appear or go, once the server has answered.
const SETTLING_TIME: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(50);

/// How an edit ended.
pub(crate) enum Ending {
    /// Everything was made, and is loaded.
    Done,
    /// It failed, and the house is as it was.
    TakenBack(Error),
    /// It failed, and so did taking it back.
    Stuck(Error),
}

/// Makes `changes`, and updates them with what the server has stored.
pub(crate) fn apply(house: &House, permit: Permitted<'_>, changes: &mut Changes) -> Ending {
    let mut editor = Editor::new(house, permit);
    let Err(error) = editor.make(changes) else { return Ending::Done };
    // A server's error may repeat what it was sent.
    let mut sent_secrets = Vec::new();
    if let Value::Object(mut fields) = json!(changes) {
        secrets::redact(&mut fields, &mut sent_secrets);
    }
    let error = Error { message: secrets::without(&error.message, &sent_secrets), ..error };

    let mut begun = changes.clone();
    begun.edits.truncate(editor.begun);
    // The connection may be what failed.
    match Editor::new(house, permit).make(&mut begun.inverse()) {
        Ok(()) => Ending::TakenBack(error),
        Err(_) => Ending::Stuck(error),
    }
}

struct Editor<'a> {
    house: &'a House,
    permit: Permitted<'a>,
    session: Session,
    /// How many of the edits may have reached the server.
    begun: usize,
}

impl<'a> Editor<'a> {
    fn new(house: &'a House, permit: Permitted<'a>) -> Self {
        Self { house, permit, session: house.direct_session(), begun: 0 }
    }

    fn make(&mut self, changes: &mut Changes) -> Result<()> {
        let is_save = !changes.is_undo && changes.rename.is_none();
        let saves_file = is_save && changes.edits.iter().any(|edit| edit.item.in_file().is_some());
        let log_start = if saves_file { self.read(latest_log_time)? } else { 0.0 };
        // The entity goes first, as the server checks some references when they are saved.
        if let Some(rename) = &changes.rename {
            own_files::list_both_ids(rename)?;
            self.rename(rename)?;
        }
        for (n, edit) in changes.edits.iter_mut().enumerate() {
            let about = |error: Error| if is_save { error } else { error.about(&edit.subject) };
            let current = self.document(&edit.item).map_err(about)?;
            if edit.item.is_as(current.as_ref(), edit.after.as_ref()) {
                continue;
            }
            if !edit.item.is_as(current.as_ref(), edit.before.as_ref()) {
                return Err(about(Kind::Failed.error("somebody else has just changed it")));
            }
            self.begun = n + 1;
            let subject = edit.subject.clone();
            self.write(edit, changes.is_undo).map_err(|error| if is_save { error } else { error.about(subject) })?;
        }
        self.reload(&changes.edits)?;
        for edit in &mut changes.edits {
            // What is put back may have been broken, and a file that is not loaded stays so.
            if !changes.is_undo {
                self.verify(edit, is_save.then_some(log_start))?;
            }
        }
        changes.rename.as_ref().map_or(Ok(()), own_files::follow)
    }

    /// Reads fresh facts.
    fn read<T>(&mut self, read: impl Fn(&Facts) -> Result<T>) -> Result<T> {
        self.session.forget()?;
        self.session.with_facts(read, self.house.endpoint().deadline())?
    }

    fn document(&mut self, item: &Item) -> Result<Option<Value>> {
        self.read(|facts| facts.document(item))?.readable(item)
    }

    /// Sends one WebSocket command, and waits for its answer until `deadline`.
    fn command_until(&mut self, kind: &str, fields: Value, deadline: Instant) -> Result<Value> {
        self.session.link.set_deadline(deadline);
        let sent = self.session.link.send(self.permit.part(&command(kind, fields)))?;
        loop {
            match self.session.listen()? {
                Incoming::Timeout => return Err(self.house.endpoint().lost(&std::io::ErrorKind::TimedOut.into())),
                Incoming::Answer(id, answer) if id == sent => {
                    let raw = answer.map_err(|rejection| rejection.error())?;
                    return Ok(serde_json::from_str(raw.get()).unwrap_or_default());
                }
                _ => {}
            }
        }
    }

    fn command(&mut self, kind: &str, fields: Value) -> Result<Value> {
        self.command_until(kind, fields, self.house.endpoint().deadline())
    }

    fn rename(&mut self, Rename { registry_id, from, to, .. }: &Rename) -> Result<()> {
        let has_id = |facts: &Facts, id: &str| facts.entry(id).is_some_and(|entry| entry.id == *registry_id);
        match self.read(|facts| Ok([has_id(facts, from), has_id(facts, to)]))? {
            [true, _] => {
                self.command("config/entity_registry/update", json!({"entity_id": from, "new_entity_id": to}))?;
            }
            [_, true] => {}
            _ => return Err(Kind::Failed.error(format!("somebody else has just renamed or removed {from}"))),
        }
        self.settle(|facts| Ok(facts.state(from).is_none() || facts.state(to).is_some())).map(drop)
    }

    /// Waits a moment for `has_happened`, and returns whether it has.
    fn settle(&mut self, has_happened: impl Fn(&Facts) -> Result<bool>) -> Result<bool> {
        let deadline = Instant::now() + SETTLING_TIME;
        while !self.read(&has_happened)? {
            if Instant::now() > deadline {
                return Ok(false);
            }
            std::thread::sleep(RETRY);
        }
        Ok(true)
    }

    /// Sends one edit, and reads back what was stored.
    fn write(&mut self, edit: &mut Edit, keeps_id: bool) -> Result<()> {
        let (rest, after) = (self.house.rest()?, edit.after.clone().unwrap_or_default());
        match &edit.item {
            Item::Automation(_) | Item::Script(_) | Item::Scene(_) => {
                let (domain, id) = edit.item.in_file().unwrap_or_default();
                rest.store(self.permit, domain, id, edit.after.as_ref())?;
            }
            Item::HelperOptions(entry) => rest.set_helper_options(self.permit, entry, &after)?,
            Item::Dashboard(path) => {
                self.command("lovelace/config/save", json!({"url_path": path, "config": after}))?;
            }
            Item::Energy => drop(self.command("energy/save_prefs", after)?),
            Item::Entity(id) => drop(self.command("config/entity_registry/update", with(after, "entity_id", id))?),
            Item::Device(id) => drop(self.command("config/device_registry/update", with(after, "device_id", id))?),
            Item::Place(place, id) => {
                let (word, prefix) = (place.word(), format!("config/{}_registry", place.word()));
                let key = format!("{word}_id");
                let id = self.write_entry(&Collection { prefix, key, has_null_fields: true }, id, edit, keeps_id)?;
                (edit.subject, edit.item) = (format!("{word} {id}"), Item::Place(*place, id));
            }
            Item::Helper(domain, id) => {
                let collection =
                    Collection { prefix: domain.clone(), key: format!("{domain}_id"), has_null_fields: false };
                edit.item = Item::Helper(domain.clone(), self.write_entry(&collection, id, edit, keeps_id)?);
            }
        }
        let stored = self.document(&edit.item)?;
        match (&edit.item, &mut edit.after, stored) {
            // The server respells these, and fills in defaults.
            (Item::Automation(_) | Item::Script(_) | Item::Scene(_), Some(after), Some(stored)) => *after = stored,
            (Item::Helper(..), Some(Value::Object(after)), Some(stored)) => {
                after.iter_mut().for_each(|(key, value)| *value = stored[key].clone());
            }
            (item, after, stored) if item.is_as(stored.as_ref(), after.as_ref()) => {}
            _ => return Err(Kind::Failed.error("Home Assistant accepted the change, but stored something else")),
        }
        Ok(())
    }

    /// Creates, updates or deletes an entry of a collection, and returns its id.
    fn write_entry(&mut self, collection: &Collection, id: &str, edit: &Edit, keeps_id: bool) -> Result<String> {
        let Collection { prefix, key, has_null_fields } = collection;
        let Some(after) = &edit.after else {
            self.command(&format!("{prefix}/delete"), json!({key: id}))?;
            return Ok(id.to_owned());
        };
        let mut id = id.to_owned();
        if edit.before.is_none() {
            // The server makes the id from the name, so an entry gets its old id back by being named after it at first.
            let first = if keeps_id { with(after.clone(), "name", &id) } else { after.clone() };
            let created = self.command(&format!("{prefix}/create"), without_nulls(first))?;
            id = created.get(key).unwrap_or(&created["id"]).as_str().unwrap_or(&id).to_owned();
            if !keeps_id {
                return Ok(id);
            }
        }
        let fields = if *has_null_fields { after.clone() } else { without_nulls(after.clone()) };
        self.command(&format!("{prefix}/update"), with(fields, key, &id))?;
        Ok(id)
    }

    /// Saving starts a reload too, but does not wait for it.
    fn reload(&mut self, edits: &[Edit]) -> Result<()> {
        let files: Vec<_> = edits.iter().filter_map(|edit| edit.item.in_file()).collect();
        for domain in files.iter().map(|(domain, _)| *domain).collect::<BTreeSet<_>>() {
            let data = match files[..] {
                [("automation", id)] => json!({"id": id}),
                _ => json!({}),
            };
            let call = json!({"domain": domain, "service": "reload", "service_data": data});
            match self.command_until("call_service", call, Instant::now() + RELOAD_TIME) {
                // A configuration that is broken elsewhere does not reload, which verifying then finds.
                Err(error) if error.kind == Kind::Unreachable => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Fails unless the server runs what it has stored. With `log_start`, it also has to be able to run.
    fn verify(&mut self, edit: &mut Edit, log_start: Option<f64>) -> Result<()> {
        let item = &edit.item;
        if let (Item::Helper(domain, id), None) = (item, &edit.before) {
            let find = |facts: &Facts| {
                let entry = facts.all_entries().iter().find(|it| it.platform == *domain && it.unique_id == id.as_str());
                Ok(entry.map(|entry| entry.entity_id.clone()))
            };
            edit.subject = self.read(find)?.unwrap_or_else(|| edit.subject.clone());
        }
        let Some((domain, _)) = item.in_file() else { return Ok(()) };
        let Some(stored) = &edit.after else {
            if self.settle(|facts| Ok(facts.entity_of(item).is_none()))? {
                return Ok(());
            }
            return Err(Kind::Failed.error("another file defines it too, so it would still be there"));
        };
        let loaded = |facts: &Facts| -> Result<Option<State>> {
            let expected = facts.expanded(domain, stored)?;
            let runs_it = |state: &&State| {
                let config = (domain != "scene").then(|| facts.config(&state.entity_id));
                config.is_none_or(|config| item.is_as(config, Some(&expected)))
            };
            Ok(facts.entity_of(item).filter(runs_it).cloned())
        };
        self.settle(|facts| Ok(loaded(facts)?.is_some()))?;
        let Some(state) = self.read(loaded)? else {
            return Err(self.read(|facts| not_loaded(facts, domain, log_start.unwrap_or(f64::MAX)))?);
        };
        if let Some(log_start) = log_start {
            self.read(|facts| can_run(facts, &state, log_start))?;
        }
        edit.subject = state.entity_id;
        Ok(())
    }
}

/// The commands for one kind of entry, such as `counter/update`.
struct Collection {
    prefix: String,
    /// The field that takes an entry's id.
    key: String,
    /// Whether an update clears a field that is null. If not, it clears those that are left out.
    has_null_fields: bool,
}

/// The error for what the server has stored and does not run. It may have logged why.
fn not_loaded(facts: &Facts, domain: &str, log_start: f64) -> Result<Error> {
    let said =
        facts.logged(domain, log_start)?.first().map(|entry| format!("Home Assistant could not load it: {entry}"));
    let hint = format!("configuration.yaml needs the line `{domain}: !include {domain}s.yaml`, and no syntax error");
    let unexplained = || Kind::Failed.error("Home Assistant stored it, but did not load it").hint(hint);
    Ok(said.map_or_else(unexplained, |said| Kind::Usage.error(said)))
}

fn latest_log_time(facts: &Facts) -> Result<f64> {
    let log = facts.query::<Vec<Value>>(Read::SystemLog, Value::Null)?.into_iter().flatten();
    Ok(log.filter_map(|entry| entry["timestamp"].as_f64()).fold(0.0, f64::max))
}

/// The server says only in its log that a trigger could not attach or a condition could not be built.
fn can_run(facts: &Facts, state: &State, log_start: f64) -> Result<()> {
    let errors = facts.logged(&state.entity_id, log_start)?;
    let said = errors.first().map(|error| format!(": {error}")).unwrap_or_default();
    if !state.is_available() {
        return Err(Kind::Usage.error(format!("Home Assistant could not load it{said}")));
    }
    // If it has run in the meantime, the errors are that run's.
    let last_run = state.text("last_triggered").and_then(|time| time.parse::<chrono::DateTime<chrono::Utc>>().ok());
    if errors.is_empty() || last_run >= Some(state.last_changed) {
        return Ok(());
    }
    Err(Kind::Usage.error(format!("one of its triggers could never fire{said}")))
}

fn command(kind: &str, fields: Value) -> Value {
    with(fields, "type", kind)
}

fn with(mut fields: Value, key: &str, value: &str) -> Value {
    fields[key] = value.into();
    fields
}

fn without_nulls(fields: Value) -> Value {
    let mut fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
    fields.retain(|_, value| !value.is_null());
    fields.into()
}
