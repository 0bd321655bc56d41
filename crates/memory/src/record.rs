//! A memory as it is stored. What other programs wrote stays raw text, so that no number is rounded on its way back.

use serde::de::{Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// The fields of an object, as they were written.
pub type Fields = Vec<(String, Box<RawValue>)>;

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// A text, or another program's number.
    pub id: Option<Box<RawValue>>,
    pub content: String,
    pub category: Option<String>,
    pub rest: Fields,
}

impl Record {
    /// The id that it was written with.
    pub fn own_id(&self) -> Option<String> {
        let raw = self.id.as_ref()?.get();
        let is_number = raw.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if is_number { Some(raw.into()) } else { serde_json::from_str(raw).ok().filter(|id: &String| !id.is_empty()) }
    }

    pub fn set_id(&mut self, id: &str) {
        self.id = to_raw_value(id).ok();
    }

    /// One of the other fields, unless it is null.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.rest.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.get()).filter(|value| *value != "null")
    }

    /// Sets one of the other fields, or removes it.
    pub fn set(&mut self, name: &str, text: Option<&str>) {
        self.rest.retain(|(key, _)| key != name);
        self.rest.extend(text.and_then(|text| to_raw_value(text).ok()).map(|value| (name.into(), value)));
    }

    /// Takes the line breaks out of its fields. In JSON they can only stand between values.
    pub fn unfold(&mut self) {
        for value in self.rest.iter_mut().map(|(_, value)| value).chain(&mut self.id) {
            if let Ok(flat) = RawValue::from_string(value.get().split(['\r', '\n']).map(str::trim).collect()) {
                *value = flat;
            }
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        self.id.iter().try_for_each(|id| object.serialize_entry("id", id))?;
        object.serialize_entry("content", &self.content)?;
        self.category.iter().try_for_each(|category| object.serialize_entry("category", category))?;
        for (name, value) in self.rest.iter().filter(|(name, _)| name != "category" || self.category.is_none()) {
            object.serialize_entry(name, value)?;
        }
        object.end()
    }
}

/// Written out because `flatten` cannot hold raw values.
impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object)
    }
}

struct Object;

impl<'de> Visitor<'de> for Object {
    type Value = Record;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a memory: an object with `content`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Record, A::Error> {
        // Most have only their time besides, and there may be a great many.
        let (mut record, mut content) = (Record { rest: Vec::with_capacity(1), ..Record::default() }, None);
        while let Some(name) = object.next_key::<String>()? {
            match name.as_str() {
                "id" if record.id.is_none() => record.id = Some(object.next_value()?),
                "content" if content.is_none() => content = Some(object.next_value()?),
                "category" if record.category.is_none() => {
                    record.category = object.next_value()?;
                    record.rest.extend(record.category.is_none().then(|| (name, RawValue::NULL.to_owned())));
                }
                "id" | "content" | "category" => return Err(Error::custom(format!("duplicate field `{name}`"))),
                _ => record.rest.push((name, object.next_value()?)),
            }
        }
        Ok(Record { content: content.ok_or_else(|| Error::missing_field("content"))?, ..record })
    }
}
