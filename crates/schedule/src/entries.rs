//! A JSON file with a list of entries, which other programs and people write too.
//!
//! Entries stay text until one is needed. So a change to one leaves the others byte for byte as they were,
//! one that does not parse stops no other, and ten thousand cost little.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use kit::{Error, Kind, Result, store};
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// What a file lists.
pub trait StoredEntry: Serialize + DeserializeOwned {
    /// The file's name without `.json`, and the key of the list in it.
    const LIST: &'static str;

    /// What is wrong with an entry that parses.
    fn fault(&self) -> Option<String> {
        None
    }
}

/// Names the first of `keys` that is one slip away from a `known` one. Other programs may keep fields of their own
/// in our files, but a near miss is a setting that would be ignored.
pub fn misspelt<'a>(keys: impl IntoIterator<Item = &'a String>, known: &[&str]) -> Option<String> {
    let bare = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "");
    keys.into_iter().filter(|key| !known.contains(&key.as_str())).find_map(|key| {
        let meant = known.iter().find(|known| strsim::osa_distance(&bare(key), &bare(known)) <= 1)?;
        Some(format!("there is no `{key}`; is `{meant}` meant?"))
    })
}

/// An entry that cannot be read as its type.
pub struct InvalidEntry {
    /// Its place in the list.
    pub at: usize,
    /// Its JSON.
    pub fields: Value,
    /// What is wrong with it.
    pub error: Error,
}

/// The file.
pub struct EntryFile<T> {
    path: PathBuf,
    entry: PhantomData<T>,
}

type Head = BTreeMap<String, Box<RawValue>>;

/// The file's contents: `{"LIST": [...], ...}`, or the bare list.
pub struct Entries<T> {
    entries: Vec<Box<RawValue>>,
    /// The other keys; `None` for a bare list.
    head: Option<Head>,
    is_changed: bool,
    entry: PhantomData<T>,
}

impl<T: StoredEntry> EntryFile<T> {
    /// The file in a data folder.
    pub fn in_folder(data: &Path) -> Self {
        Self { path: data.join(T::LIST).with_extension("json"), entry: PhantomData }
    }

    /// Its contents now.
    pub fn read(&self) -> Result<Entries<T>> {
        Ok(store::read(&self.path)?.unwrap_or_else(|| Entries::new(Vec::new(), Some(Head::new()))))
    }

    /// Lets `change` work on the contents under the file's lock, and writes them if it has changed them.
    pub fn update<R>(&self, change: impl FnOnce(&mut Entries<T>) -> Result<R>) -> Result<R> {
        let _lock = self.lock()?;
        let mut entries = self.read()?;
        let outcome = change(&mut entries)?;
        if entries.is_changed {
            store::write(&self.path, &entries)?;
        }
        Ok(outcome)
    }

    pub(crate) fn lock(&self) -> Result<std::fs::File> {
        store::lock(&self.path)
    }

    /// Something that differs whenever the file has been written.
    pub(crate) fn version(&self) -> Option<u64> {
        let file = self.path.metadata().ok()?;
        Some(crate::hash_of((file.ino(), file.len(), file.ctime(), file.ctime_nsec())))
    }
}

impl<T: StoredEntry> Entries<T> {
    fn new(entries: Vec<Box<RawValue>>, head: Option<Head>) -> Self {
        Self { entries, head, is_changed: false, entry: PhantomData }
    }

    /// The entry at a place.
    pub fn get(&self, at: usize) -> Result<T> {
        let unreadable = |why: &dyn fmt::Display| {
            let error = Kind::Failed.error(format!("entry {} of {}.json cannot be read: {why}", at + 1, T::LIST));
            error.hint("mend it or take it out; it has been left as it is")
        };
        let text = self.entries.get(at).ok_or_else(|| unreadable(&"there is none"))?.get();
        let entry: T = serde_json::from_str(text).map_err(|error| unreadable(&error))?;
        entry.fault().map_or(Ok(entry), |fault| Err(unreadable(&fault)))
    }

    /// Every entry with its place, and the errors of those that do not parse.
    pub fn all(&self) -> (Vec<(usize, T)>, Vec<Error>) {
        let mut errors = Vec::new();
        let read = |at| self.get(at).map(|entry| (at, entry)).map_err(|error| errors.push(error)).ok();
        ((0..self.entries.len()).filter_map(read).collect(), errors)
    }

    /// The entries that cannot be read, so that they can still be listed and removed.
    pub fn invalid(&self) -> Vec<InvalidEntry> {
        let invalid = |(at, text)| {
            let error = self.get(at).err()?;
            Some(InvalidEntry { at, fields: serde_json::from_str(text).unwrap_or_default(), error })
        };
        self.texts().filter_map(invalid).collect()
    }

    /// The entries that pass `test`. Only those whose text holds `search_text` are parsed.
    pub fn search(&self, search_text: &str, test: impl Fn(&T) -> bool) -> Vec<(usize, T)> {
        // Anything else may be written with escapes.
        let search_text = if search_text.chars().all(|c| c.is_ascii_alphanumeric()) { search_text } else { "" };
        let likely = self.texts().filter(|(_, text)| text.contains(search_text));
        likely.filter_map(|(at, _)| Some((at, self.get(at).ok().filter(&test)?))).collect()
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.entries.iter().map(|entry| entry.get()).enumerate()
    }

    /// Replaces the entry at a place, or adds one if the place is past the end.
    pub fn put(&mut self, at: usize, entry: &T) -> Result<()> {
        let text = to_raw_value(&store::with_original_digits(entry, self.entries.get(at).map(Box::as_ref))?);
        let text = text.map_err(|error| Kind::Failed.error(error.to_string()))?;
        self.is_changed = true;
        match self.entries.get_mut(at) {
            Some(place) => *place = text,
            None => self.entries.push(text),
        }
        Ok(())
    }

    /// Adds an entry.
    pub fn push(&mut self, entry: &T) -> Result<()> {
        self.put(usize::MAX, entry)
    }

    /// Takes out the entries at these places, which are in ascending order. Later ones move up.
    pub fn remove(&mut self, places: &[usize]) {
        let mut at = 0..;
        self.entries.retain(|_| at.next().is_some_and(|at| places.binary_search(&at).is_err()));
        self.is_changed |= !places.is_empty();
    }

    /// A value beside the list.
    pub fn head<V: DeserializeOwned>(&self, key: &str) -> Option<V> {
        serde_json::from_str(self.head.as_ref()?.get(key)?.get()).ok()
    }

    /// Sets a value beside the list; `null` takes it out.
    pub fn set_head(&mut self, key: &str, value: Value) {
        let head = self.head.get_or_insert_default();
        head.remove(key);
        head.extend(to_raw_value(&value).ok().filter(|_| !value.is_null()).map(|text| (key.to_owned(), text)));
        self.is_changed = true;
    }
}

impl<T: StoredEntry> Serialize for Entries<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(head) = &self.head else { return self.entries.serialize(serializer) };
        let mut file = serializer.serialize_map(None)?;
        head.iter().try_for_each(|(key, value)| file.serialize_entry(key, value))?;
        file.serialize_entry(T::LIST, &self.entries)?;
        file.end()
    }
}

impl<'de, T: StoredEntry> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Entries::new(Vec::new(), None))
    }
}

impl<'de, T: StoredEntry> Visitor<'de> for Entries<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, r#"{{"{}": [...]}}"#, T::LIST)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(entry) = list.next_element()? {
            self.entries.push(entry);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut file: A) -> Result<Self, A::Error> {
        let head = self.head.insert(Head::new());
        while let Some(key) = file.next_key::<String>()? {
            if key == T::LIST {
                self.entries.extend(file.next_value::<Vec<_>>()?);
            } else {
                head.insert(key, file.next_value()?);
            }
        }
        Ok(self)
    }
}
