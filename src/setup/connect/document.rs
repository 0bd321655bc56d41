//! Another program's settings file, JSON5 or TOML, changed without disturbing its comments or layout.

use std::fmt;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use kit::{Kind, Result, store};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

pub const SIZE_LIMIT: u64 = 16 << 20;

/// A value that should be at a place in a file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// In a list of objects, a key is a member's `id`, which outlasts a change of order.
    pub keys: Vec<String>,
    pub value: Value,
    /// Whether the place is a list, whose other members stay.
    pub is_member: bool,
    /// Whether it is a key or a token. Neither it nor the value before it is shown or recorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_secret: bool,
}

impl Setting {
    pub fn value(keys: &[&str], value: impl Into<Value>) -> Self {
        Self {
            keys: keys.iter().map(|&key| key.to_owned()).collect(),
            value: value.into(),
            is_member: false,
            is_secret: false,
        }
    }

    pub fn secret(keys: &[&str], value: &str) -> Self {
        Self { is_secret: true, ..Self::value(keys, value) }
    }

    /// The setting as it is recorded: a secret is replaced by its hash.
    pub fn recorded(&self) -> Self {
        Self { value: if self.is_secret { hashed(&self.value) } else { self.value.clone() }, ..self.clone() }
    }

    pub fn member(keys: &[&str], value: impl Into<Value>) -> Self {
        Self { is_member: true, ..Self::value(keys, value) }
    }
}

fn hashed(value: &Value) -> Value {
    kit::secret::sha256(value.to_string().as_bytes()).into()
}

pub enum Document {
    Json(CstRootNode),
    /// With the file's line ending, which the parser forgets.
    Toml(Box<DocumentMut>, &'static str),
}

impl Document {
    /// A missing file is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        let text = store::read_text(path, SIZE_LIMIT)?.unwrap_or_default();
        let parsed = if path.extension().is_some_and(|ending| ending == "toml") {
            let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
            text.parse()
                .map(|document| Self::Toml(Box::new(document), ending))
                .map_err(|error: toml_edit::TomlError| error.message().to_owned())
        } else {
            let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
            CstRootNode::parse(&text, &options).map(Self::Json).map_err(|error| error.to_string())
        };
        parsed.map_err(|why| {
            Kind::Failed.error(format!("{} does not parse: {why}", path.display())).hint("fix it; nothing has changed")
        })
    }

    /// All that it holds.
    pub fn value(&self) -> Value {
        match self {
            Self::Json(root) => root.to_serde_value(),
            Self::Toml(document, _) => toml::from_str(&document.to_string()).ok(),
        }
        .unwrap_or_default()
    }

    pub fn get(&self, keys: &[String]) -> Option<Value> {
        keys.iter().try_fold(&self.value(), |value, key| child(value, key)).cloned()
    }

    pub fn has(&self, setting: &Setting) -> bool {
        match self.get(&setting.keys) {
            Some(Value::Array(members)) if setting.is_member => members.contains(&setting.value),
            Some(found) if setting.is_secret && hashed(&found) == setting.value => true,
            found => !setting.is_member && found.as_ref() == Some(&setting.value),
        }
    }

    /// Fails if something of another type is in the way.
    pub fn put(&mut self, setting: &Setting) -> Result<()> {
        self.try_put(setting).filter(|()| self.has(setting)).ok_or_else(|| {
            Kind::Failed
                .error(format!(
                    "cannot set {}: a key on the way is repeated or of another type",
                    setting.keys.join(".")
                ))
                .hint("fix the runtime's settings; nothing has changed")
        })
    }

    fn try_put(&mut self, Setting { keys, value, is_member, .. }: &Setting) -> Option<()> {
        let (key, way) = keys.split_last()?;
        match self {
            Self::Json(root) => {
                let object = json_object(root, way)?;
                match object.get(key) {
                    _ if *is_member => drop(object.array_value_or_create(key)?.append(json_input(value))),
                    Some(property) => property.set_value(json_input(value)),
                    None => drop(object.append(key, json_input(value))),
                }
            }
            Self::Toml(document, _) if *is_member => {
                toml_table(document, way)?.get_mut(key)?.as_array_mut()?.push(value.as_str()?)
            }
            Self::Toml(document, _) => drop(toml_table(document, way)?.insert(key, toml_edit::value(value.as_str()?))),
        }
        Some(())
    }

    /// Removes what is at `keys`, or one member of the list there.
    pub fn remove(&mut self, keys: &[String], member: Option<&Value>) -> Option<()> {
        let (key, way) = keys.split_last()?;
        match self {
            Self::Json(root) if member.is_some() => {
                let members = json_object(root, way)?.array_value(key)?.elements();
                members.into_iter().find(|node| node.to_serde_value().as_ref() == member)?.remove();
            }
            Self::Json(root) => json_object(root, way)?.get(key)?.remove(),
            Self::Toml(document, _) if member.is_some() => {
                let members = toml_table(document, way)?.get_mut(key)?.as_array_mut()?;
                members.retain(|found| found.as_str() != member.and_then(Value::as_str));
            }
            Self::Toml(document, _) => drop(toml_table(document, way)?.remove(key)),
        }
        Some(())
    }
}

impl fmt::Display for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Json(root) => root.fmt(formatter),
            Self::Toml(document, ending) => {
                document.to_string().replace("\r\n", "\n").replace('\n', ending).fmt(formatter)
            }
        }
    }
}

fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.as_array()?.iter().find(|member| member["id"] == key))
}

fn json_object(root: &CstRootNode, way: &[String]) -> Option<CstObject> {
    let (mut object, mut way) = (root.object_value_or_create()?, way.iter());
    while let Some(key) = way.next() {
        object = match object.array_value(key) {
            Some(list) => {
                let id = way.next()?.as_str();
                let mut members = list.elements().into_iter();
                members.find(|node| node.to_serde_value().is_some_and(|member| member["id"] == id))?.as_object()?
            }
            None => object.object_value_or_create(key)?,
        };
    }
    Some(object)
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(members) => CstInputValue::Array(members.iter().map(json_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), json_input(value))).collect())
        }
    }
}

fn toml_table<'a>(document: &'a mut DocumentMut, way: &[String]) -> Option<&'a mut dyn TableLike> {
    way.iter()
        .try_fold(document.as_item_mut(), |item, key| {
            let mut table = toml_edit::Table::new();
            table.set_implicit(true);
            let new =
                if item.is_inline_table() { toml_edit::value(table.into_inline_table()) } else { Item::Table(table) };
            Some(item.as_table_like_mut()?.entry(key).or_insert(new))
        })?
        .as_table_like_mut()
}
