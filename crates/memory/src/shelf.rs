//! One JSON file of memories, which other programs write too.

use std::collections::HashSet;
use std::path::PathBuf;

use characters::Id;
use chrono::{SecondsFormat, Utc};
use kit::env::Env;
use kit::{Result, store};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Item, Origin, Scope};

pub struct Shelf {
    pub path: PathBuf,
    pub scope: Scope,
}

/// A memory as it is stored.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// A text, or another program's number.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub id: Value,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(rename = "createdAt", default, skip_serializing_if = "Value::is_null")]
    pub created_at: Value,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// A file keeps the shape in which it was found.
#[derive(Serialize)]
#[serde(untagged)]
enum Contents {
    Bare(Vec<Record>),
    Wrapped(Wrapper),
}

#[derive(Default, Serialize, Deserialize)]
struct Wrapper {
    #[serde(flatten)]
    rest: Map<String, Value>,
    memories: Vec<Record>,
}

impl Shelf {
    pub fn new(env: &Env, scope: Scope, character: &Id) -> Self {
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
        let created_at = record.created_at.as_str().or_else(|| record.rest.get("created_at")?.as_str()).map(Into::into);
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

/// The id of each record. One that has none, or repeats another's, goes by its text and so can still be deleted.
pub fn ids(records: &[Record]) -> Vec<String> {
    let mut taken = HashSet::with_capacity(records.len());
    let id_of = |record: &Record| {
        let mut id = match &record.id {
            Value::String(id) if !id.is_empty() => id.clone(),
            Value::Number(id) => id.to_string(),
            _ => make_id(&record.content),
        };
        while !taken.insert(xxh3_64(id.as_bytes())) {
            id = make_id(&format!("{id}{}{}", taken.len(), record.content));
        }
        id
    };
    records.iter().map(id_of).collect()
}

/// Appends the records whose text is new, each with an id and a time, and returns how many those were.
pub fn append(records: &mut Vec<Record>, new: Vec<Record>) -> usize {
    let (before, now) = (records.len(), Utc::now());
    let mut texts: HashSet<_> = records.iter().map(|record| record.content.trim()).collect();
    let is_new: Vec<_> = new.iter().map(|record| texts.insert(&record.content)).collect();
    for (mut record, _) in new.into_iter().zip(is_new).filter(|(_, is_new)| *is_new) {
        // The time keeps an id from telling what a deleted memory said.
        record.id = make_id(&format!("{now:?}{}", record.content)).into();
        if record.created_at.is_null() {
            record.created_at = now.to_rfc3339_opts(SecondsFormat::Secs, true).into();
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

            fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Contents, A::Error> {
                Wrapper::deserialize(MapAccessDeserializer::new(object)).map(Contents::Wrapped)
            }
        }

        deserializer.deserialize_any(Shape)
    }
}
