//! Which version of an item the author of a draft has seen, so that a save never overwrites somebody else's change.
//!
//! The comment that `show` prints is the best witness. These notes serve text that has lost it, such as JSON, and a file
//! that is edited and saved several times.

use std::path::{Path, PathBuf};

use hass::edit::{Item, digest};
use kit::{Kind, Result, store};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::draft::Draft;

/// How many saves of an item are remembered.
const KEPT: usize = 20;

/// The notes on one house. They are in the cache, and a failure to keep them fails no command.
pub struct Versions {
    folder: PathBuf,
    house: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Notes {
    /// The version that was shown last.
    shown: Option<String>,
    saves: Vec<Save>,
}

#[derive(Serialize, Deserialize)]
struct Save {
    /// The file that was saved, with the version in its comment.
    source: Option<(String, String)>,
    version: String,
}

impl Versions {
    /// The notes on the house at an address.
    pub fn new(cache: &Path, house: String) -> Self {
        Self { folder: cache.join("shown"), house }
    }

    /// Notes that a version has been shown.
    pub fn note_shown(&self, item: &Item, version: &str) {
        let mut notes = self.read(item);
        if notes.shown.as_deref() != Some(version) {
            notes.shown = Some(version.to_owned());
            notes.saves.retain(|save| save.source.is_some());
            let _ = store::write(&self.path(item), &notes);
        }
    }

    /// Notes that saving a draft, from the file with this name if any, has made a version.
    pub fn note_saved(&self, item: &Item, draft: &Draft, file: Option<&str>, version: String) {
        let mut notes = self.read(item);
        notes.saves.push(Save { source: file.map(str::to_owned).zip(draft.version.clone()), version });
        notes.saves.drain(..notes.saves.len().saturating_sub(KEPT));
        let _ = store::write(&self.path(item), &notes);
    }

    /// Fails if the stored version is one that the draft's author has not seen.
    pub fn check(&self, item: &Item, draft: &Draft, file: Option<&str>, stored: &str) -> Result<()> {
        let notes = self.read(item);
        let mut own_saves = notes.saves.iter().filter(|save| save.version == stored);
        let is_seen = match &draft.version {
            Some(version) => {
                let source = file.map(|file| (file.to_owned(), version.clone()));
                version == stored || source.is_some() && own_saves.any(|save| save.source == source)
            }
            None => notes.shown.as_ref().is_none_or(|shown| shown == stored) || own_saves.next().is_some(),
        };
        if is_seen {
            return Ok(());
        }
        let (domain, id) = item.in_file().unwrap_or_default();
        let show = kit::text::command_line(["automation-ctl", "show", id]);
        Err(Kind::Failed
            .error(format!("the {domain} {id} has changed since it was shown. Nothing was saved"))
            .hint(format!("run `{show}` again, and make your change to what it prints")))
    }

    fn read(&self, item: &Item) -> Notes {
        store::read(&self.path(item)).ok().flatten().unwrap_or_default()
    }

    fn path(&self, item: &Item) -> PathBuf {
        self.folder.join(digest(json!([self.house, item])))
    }
}
