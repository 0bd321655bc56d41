//! One JSON file of memories, which other programs write too.

use std::collections::HashSet;
use std::path::PathBuf;

use characters::CharacterId;
use chrono::{DateTime, SecondsFormat, Utc};
use kit::env::Env;
use kit::{Result, store};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use crate::record::{Fields, Record};
use crate::{Item, Origin, Scope};

pub struct MemoryFile {
    pub path: PathBuf,
    pub scope: Scope,
}

/// A file keeps the shape in which it was found.
#[derive(Serialize)]
#[serde(untagged)]
enum Contents {
    Bare(Vec<Record>),
    Wrapped(Wrapper),
}

#[derive(Default)]
struct Wrapper {
    rest: Fields,
    memories: Vec<Record>,
}

impl MemoryFile {
    pub fn new(env: &Env, scope: Scope, character: &CharacterId) -> Self {
        let folder = env.data_dir().join("memories");
        let path = match scope {
            Scope::General => folder.join("general.json"),
            Scope::Personal => folder.join("personal").join(character.file_name()),
        };
        Self { path, scope }
    }

    pub fn records(&self) -> Result<Vec<Record>> {
        Ok(std::mem::take(self.contents()?.records()))
    }

    pub fn items(&self) -> Result<Vec<Item>> {
        Ok(self.to_items(self.records()?))
    }

    pub fn to_items(&self, records: Vec<Record>) -> Vec<Item> {
        ids(&records).into_iter().zip(records).map(|(id, record)| self.to_item(id, record)).collect()
    }

    pub fn to_item(&self, id: String, record: Record) -> Item {
        let created_at =
            ["createdAt", "created_at"].iter().find_map(|name| serde_json::from_str(record.field(name)?).ok());
        let category = record.category.map(|category| category.trim().to_lowercase());
        let origin = Origin::Memory { scope: self.scope, category, created_at };
        Item { id, content: record.content, origin }
    }

    /// Edits the file under its lock, and returns what it then holds. `edit` says whether it changed anything.
    pub fn change(&self, edit: impl FnOnce(&mut Vec<Record>) -> Result<bool>) -> Result<Vec<Record>> {
        let _lock = store::lock(&self.path)?;
        let mut contents = self.contents()?;
        if edit(contents.records())? {
            store::write(&self.path, &contents)?;
        }
        Ok(std::mem::take(contents.records()))
    }

    fn contents(&self) -> Result<Contents> {
        Ok(store::read(&self.path)?.unwrap_or_else(|| Contents::Wrapped(Wrapper::default())))
    }
}

/// The id of each record. A missing or duplicate id is replaced by a hash of the text, so it can be deleted.
pub fn ids(records: &[Record]) -> Vec<String> {
    let mut taken = HashSet::with_capacity(records.len());
    let id_of = |record: &Record| {
        let mut id = plain_id(record);
        while !taken.insert(xxh3_64(id.as_bytes())) {
            id = make_id(&format!("{id}{}{}", taken.len(), record.content));
        }
        id
    };
    records.iter().map(id_of).collect()
}

/// Writes down the ids that depend on other records, so that none passes to another memory when one goes.
pub fn pin(records: &mut [Record], ids: &[String]) {
    records
        .iter_mut()
        .zip(ids)
        .filter(|(record, id)| plain_id(record) != **id)
        .for_each(|(record, id)| record.set_id(id));
}

fn plain_id(record: &Record) -> String {
    record.own_id().unwrap_or_else(|| make_id(&record.content))
}

/// Appends the records whose text is new, each with an id and a time, and returns how many those were.
pub fn append(records: &mut Vec<Record>, new: Vec<Record>, now: DateTime<Utc>) -> usize {
    let before = records.len();
    let mut texts: HashSet<_> = records.iter().map(|record| record.content.trim()).collect();
    let is_new: Vec<_> = new.iter().map(|record| texts.insert(&record.content)).collect();
    for (mut record, _) in new.into_iter().zip(is_new).filter(|(_, is_new)| *is_new) {
        // Hashing the time too means that an id does not reveal the text of a deleted memory.
        record.set_id(&make_id(&format!("{now:?}{}", record.content)));
        if record.field("createdAt").or(record.field("created_at")).is_none() {
            record.set("createdAt", Some(&now.to_rfc3339_opts(SecondsFormat::Secs, true)));
        }
        records.push(record);
    }
    records.len() - before
}

fn make_id(seed: &str) -> String {
    format!("m_{:012x}", xxh3_64(seed.as_bytes()) >> 16)
}

impl Contents {
    fn records(&mut self) -> &mut Vec<Record> {
        match self {
            Self::Bare(memories) | Self::Wrapped(Wrapper { memories, .. }) => memories,
        }
    }
}

impl Serialize for Wrapper {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        self.rest.iter().try_for_each(|(name, value)| object.serialize_entry(name, value))?;
        object.serialize_entry("memories", &self.memories)?;
        object.end()
    }
}

/// Written out because `untagged` would read the file twice, and lose the line of a mistake.
impl<'de> Deserialize<'de> for Contents {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Shape;

        impl<'de> Visitor<'de> for Shape {
            type Value = Contents;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a list of memories, or an object with one under `memories`")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Contents, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(Contents::Bare)
            }

            fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Contents, A::Error> {
                let (mut rest, mut memories) = (Fields::new(), None);
                while let Some(name) = object.next_key::<String>()? {
                    if name != "memories" {
                        rest.push((name, object.next_value()?));
                    } else if memories.replace(object.next_value()?).is_some() {
                        return Err(Error::duplicate_field("memories"));
                    }
                }
                Ok(Contents::Wrapped(Wrapper {
                    rest,
                    memories: memories.ok_or_else(|| Error::missing_field("memories"))?,
                }))
            }
        }

        deserializer.deserialize_any(Shape)
    }
}
