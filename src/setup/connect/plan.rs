//! Changing a runtime's files and settings, and recording the changes so that they can be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::secret::REDACTED;
use kit::{Error, Result, store};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{Document, SIZE_LIMIT, Setting};
use super::runtime::Runtime;
use super::wanted::Wanted;

/// What is ours in other programs' folders: `connections.json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// The text of each file as we wrote it, so that an edit by the user can be detected.
    files: BTreeMap<PathBuf, String>,
    /// By settings file, oldest first.
    settings: BTreeMap<PathBuf, Vec<Edit>>,
    /// The settings files that were not there before.
    created: BTreeSet<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Edit {
    setting: Setting,
    before: Option<Value>,
    /// How many of the keys were there already.
    depth: usize,
}

/// One row of the output.
#[derive(Serialize)]
pub struct Change {
    pub action: &'static str,
    pub file: PathBuf,
    pub detail: String,
}

/// Everything is worked out before the first write, so a fault in any file leaves all as they are.
#[derive(Default)]
pub struct Plan {
    record: Record,
    changes: Vec<Change>,
    writes: Vec<(PathBuf, String)>,
    removals: Vec<PathBuf>,
}

impl Plan {
    pub fn carry_out(env: &Env, runtime: &Runtime, wanted: &Wanted, is_dry: bool) -> Result<Vec<Change>> {
        let path = record_path(env);
        let _lock = (!is_dry).then(|| store::lock(&path)).transpose()?;
        let mut plan = Self { record: store::read(&path)?.unwrap_or_default(), ..Self::default() };
        let dropped = plan.drop_files(runtime, wanted);
        wanted.files.iter().for_each(|(file, text)| plan.add_file(file, text));
        if let Some(file) = &runtime.settings {
            plan.edit_settings(file, &wanted.settings)?;
        }
        if is_dry {
            return Ok(plan.changes);
        }
        // The record is saved before files are added and after they are removed, so that a crash leaves none unrecorded.
        if !wanted.files.is_empty() {
            store::write(&path, &plan.record)?;
        }
        plan.write()?;
        plan.record.files.retain(|file, _| !dropped.contains(file));
        store::write(&path, &plan.record)?;
        Ok(plan.changes)
    }

    fn write(&self) -> Result<()> {
        self.writes.iter().try_for_each(|(file, text)| store::replace(file, text.as_bytes()))?;
        for file in &self.removals {
            fs::remove_file(file).map_err(|error| Error::file("remove", file, error))?;
            // A folder that holds anything else stays.
            file.parent().map(fs::remove_dir);
        }
        Ok(())
    }

    fn report(&mut self, action: &'static str, file: &Path, detail: impl Into<String>) {
        self.changes.push(Change { action, file: file.to_owned(), detail: detail.into() });
    }

    /// Removes the runtime's files that are no longer wanted, and returns all that are no longer ours.
    fn drop_files(&mut self, runtime: &Runtime, wanted: &Wanted) -> Vec<PathBuf> {
        let is_unwanted = |file: &&PathBuf| runtime.holds(file) && wanted.files.iter().all(|(own, _)| own != *file);
        let dropped: Vec<_> = self.record.files.keys().filter(is_unwanted).cloned().collect();
        for file in dropped.iter().filter(|file| file.exists()) {
            if self.is_as_written(file) {
                self.removals.push(file.clone());
                self.report("remove", file, "");
            } else {
                self.report("keep", file, "you have edited it");
            }
        }
        dropped
    }

    fn add_file(&mut self, file: &Path, text: &str) {
        let is_linked = file.ancestors().take(2).any(Path::is_symlink);
        let action = match (is_linked || file.exists(), self.record.files.contains_key(file)) {
            (false, _) => "add",
            _ if holds(file, text) => return,
            _ if self.is_as_written(file) => "update",
            (true, true) => return self.report("keep", file, "you have edited it; delete it to get ours"),
            (true, false) => return self.report("keep", file, "it is your own; move it away to get ours"),
        };
        self.report(action, file, "");
        self.record.files.insert(file.to_owned(), text.to_owned());
        self.writes.push((file.to_owned(), text.to_owned()));
    }

    fn is_as_written(&self, file: &Path) -> bool {
        !file.is_symlink() && self.record.files.get(file).is_some_and(|text| holds(file, text))
    }

    fn edit_settings(&mut self, file: &Path, wanted: &[Setting]) -> Result<()> {
        let mut document = Document::read(file)?;
        let original = document.to_string();
        let mut edits = self.record.settings.remove(file).unwrap_or_default();
        let is_current =
            |edit: &Edit| wanted.iter().any(|it| it.recorded() == edit.setting) && document.has(&edit.setting);
        let stale: Vec<_> = edits.extract_if(.., |edit| !is_current(edit)).collect();
        for edit in stale.iter().rev() {
            let name = edit.setting.keys.join(".");
            if document.has(&edit.setting) {
                edit.undo(&mut document)?;
                self.report("restore", file, format!("{name}: {}", shown(document.get(&edit.setting.keys).as_ref())));
            } else if wanted.is_empty() {
                self.report("keep", file, format!("{name}: you have changed it"));
            }
        }
        for setting in wanted {
            if !document.has(setting) {
                let edit = Edit::make(&mut document, setting)?;
                let (before, after) = (shown(edit.before.as_ref()), shown(document.get(&setting.keys).as_ref()));
                let after = if setting.is_secret && setting.value != "" { REDACTED.into() } else { after };
                self.report("set", file, format!("{}: {before} -> {after}", setting.keys.join(".")));
                edits.push(edit);
            }
        }
        self.record.settings.extend((!edits.is_empty()).then(|| (file.to_owned(), edits)));
        let text = document.to_string();
        let is_blank = text.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if wanted.is_empty() && self.record.created.remove(file) && is_blank && file.exists() {
            self.removals.push(file.to_owned());
            self.report("remove", file, "");
        } else if text != original {
            self.record.created.extend((!file.exists()).then(|| file.to_owned()));
            self.writes.push((file.to_owned(), text));
        }
        Ok(())
    }
}

impl Edit {
    fn make(document: &mut Document, setting: &Setting) -> Result<Self> {
        let depth = (1..=setting.keys.len()).take_while(|&n| document.get(&setting.keys[..n]).is_some()).count();
        let before = document.get(&setting.keys).filter(|_| !setting.is_secret);
        document.put(setting)?;
        Ok(Self { setting: setting.recorded(), before, depth })
    }

    fn undo(&self, document: &mut Document) -> Result<()> {
        let Setting { keys, value, is_member, .. } = &self.setting;
        if let Some(before) = self.before.clone().filter(|_| !is_member) {
            return document.put(&Setting { value: before, ..self.setting.clone() });
        }
        document.remove(keys, is_member.then_some(value));
        for made in (self.depth + 1..=keys.len()).rev().map(|n| &keys[..n]) {
            if document.get(made).is_some_and(|left| left == json!({}) || left == json!([])) {
                document.remove(made, None);
            }
        }
        Ok(())
    }
}

fn record_path(env: &Env) -> PathBuf {
    env.data_dir().join("connections.json")
}

/// The settings files that `connect --key` has put a key into.
pub fn files_with_key(env: &Env) -> Result<Vec<PathBuf>> {
    let record: Record = store::read(&record_path(env))?.unwrap_or_default();
    let has_key = |edits: &Vec<Edit>| edits.iter().any(|edit| edit.setting.is_secret);
    Ok(record.settings.into_iter().filter(|(_, edits)| has_key(edits)).map(|(file, _)| file).collect())
}

fn holds(file: &Path, text: &str) -> bool {
    store::read_text(file, SIZE_LIMIT).is_ok_and(|found| found.as_deref() == Some(text))
}

fn shown(value: Option<&Value>) -> String {
    value.map_or_else(|| "unset".into(), Value::to_string)
}
