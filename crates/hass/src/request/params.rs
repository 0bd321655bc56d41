//! The parameters of a request, as they were given: their types are not known yet.

use kit::{Kind, Result};
use serde_json::{Map, Value};

use crate::id;

/// A value as it was given.
#[derive(Debug, Clone, PartialEq)]
pub enum Given {
    /// The text after `key=`, to be read as the field's type demands.
    Text(String),
    /// A value from a JSON payload, which has its type already.
    Json(Value),
}

impl Given {
    /// The value if nothing is known of its field: text, unless it is a JSON list or object.
    pub(crate) fn structured(&self) -> Result<Value> {
        match self {
            Self::Json(value) => Ok(value.clone()),
            Self::Text(text) if text.trim_start().starts_with(['[', '{']) => parse_json(text),
            Self::Text(text) => Ok(text.as_str().into()),
        }
    }
}

/// Named values, in the order in which they were given.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Params(pub(crate) Vec<(String, Given)>);

impl Params {
    /// Parts the words of a command line into those of the form `key=value` and the others.
    pub fn split(words: &[String]) -> Result<(Self, Vec<String>)> {
        let (mut params, mut others) = (Self::default(), Vec::new());
        for word in words {
            match word.split_once('=').filter(|(key, _)| id::is_slug(&key.to_lowercase())) {
                Some((key, value)) => params.set(key, Given::Text(value.to_owned()))?,
                None => others.push(word.clone()),
            }
        }
        Ok((params, others))
    }

    /// The fields of a JSON object.
    pub fn json(object: Value) -> Self {
        let fields = if let Value::Object(fields) = object { fields } else { Map::new() };
        Self(fields.into_iter().map(|(key, value)| (key, Given::Json(value))).collect())
    }

    /// The values as a JSON object.
    pub(crate) fn into_json(mut self) -> Result<Map<String, Value>> {
        self.take(|_| true)
    }

    /// Adds the fields of a JSON object.
    pub fn add_json(&mut self, text: &str) -> Result<()> {
        let Value::Object(fields) = parse_json(text)? else {
            return Err(Kind::Usage
                .error("the payload must be a JSON object")
                .hint(r#"such as '{"entity_id": "light.porch"}'"#));
        };
        fields.into_iter().try_for_each(|(key, value)| self.set(&key, Given::Json(value)))
    }

    /// Adds one value. A key that is given twice is an error, as either value might be the one meant.
    pub fn set(&mut self, key: &str, value: Given) -> Result<()> {
        if self.0.iter().any(|(known, _)| known == key) {
            return Err(Kind::Usage
                .error(format!("{key} is given twice"))
                .hint("for several values, put commas between them"));
        }
        self.0.push((key.to_owned(), value));
        Ok(())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out the values whose key is `wanted`.
    pub(crate) fn take(&mut self, wanted: impl Fn(&str) -> bool) -> Result<Map<String, Value>> {
        let taken = self.0.extract_if(.., |(key, _)| wanted(key));
        taken.map(|(key, given)| Ok((key.clone(), given.structured().map_err(|error| error.about(key))?))).collect()
    }
}

/// The error never quotes the text, which may hold a code.
fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| {
        Kind::Usage
            .error(format!("the JSON does not parse: {error}"))
            .hint("put JSON in single quotes, with double quotes inside")
    })
}
