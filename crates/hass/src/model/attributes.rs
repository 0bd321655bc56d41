//! An entity's attributes, kept as they arrived until something looks into them.
//!
//! Parsing them all would cost a listing of a large house more than everything else together.
//! There is no way to read or print them that does not take the secrets out.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::secrets;

/// Attributes by name.
#[derive(Clone, Default)]
pub struct Attributes(Arc<Inner>);

#[derive(Default)]
struct Inner {
    raw: Box<RawValue>,
    common: CommonAttributes,
    parsed: OnceLock<Box<Map<String, Value>>>,
}

/// The few attributes that listing and naming need of every entity.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct CommonAttributes {
    #[serde(deserialize_with = "text")]
    pub friendly_name: Option<Box<str>>,
    #[serde(deserialize_with = "text")]
    pub device_class: Option<Box<str>>,
    #[serde(deserialize_with = "text")]
    pub unit_of_measurement: Option<Box<str>>,
    #[serde(deserialize_with = "text")]
    pub mode: Option<Box<str>>,
    pub entity_id: Option<IgnoredAny>,
    pub group_entities: Option<IgnoredAny>,
}

/// Integrations can put anything in any attribute.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Box<str>>, D::Error> {
    Ok(if let Value::String(text) = Value::deserialize(deserializer)? { Some(text.into()) } else { None })
}

impl Attributes {
    fn of(raw: Box<RawValue>) -> serde_json::Result<Self> {
        let common = serde_json::from_str(raw.get())?;
        Ok(Self(Arc::new(Inner { common, raw, parsed: OnceLock::new() })))
    }

    pub(crate) fn common(&self) -> &CommonAttributes {
        &self.0.common
    }
}

impl From<Map<String, Value>> for Attributes {
    fn from(attributes: Map<String, Value>) -> Self {
        serde_json::value::to_raw_value(&attributes).and_then(Self::of).unwrap_or_default()
    }
}

impl Deref for Attributes {
    type Target = Map<String, Value>;

    fn deref(&self) -> &Self::Target {
        self.0.parsed.get_or_init(|| {
            let mut parsed = serde_json::from_str(self.0.raw.get()).unwrap_or_default();
            secrets::redact(&mut parsed, &mut Vec::new());
            Box::new(parsed)
        })
    }
}

impl std::fmt::Debug for Attributes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

impl PartialEq for Attributes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(Box::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Serialize for Attributes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Inner { raw, parsed, .. } = &*self.0;
        let is_fit_as_it_is = parsed.get().is_none() && raw.get().starts_with('{') && !secrets::may_be_in(raw.get());
        if is_fit_as_it_is { raw.serialize(serializer) } else { (**self).serialize(serializer) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn printing_unparsed_attributes_shows_what_parsing_would(
            name in r"(name|mode|code|Access_Token|\\u0063ode|x\\\x22pin)",
            text in r"(plain|a\\\x22b|/p\?token=1|rtsp://u:p@h|/p\\u003ftoken=1)",
            gap in " ?",
        ) {
            let json = format!(r#"{{"a": "\"", "deep": [{{"{name}"{gap}: "{text}"}}]}}"#);
            let attributes: Attributes = serde_json::from_str(&json).unwrap();
            let printed: Map<_, _> = serde_json::from_str(&serde_json::to_string(&attributes).unwrap()).unwrap();
            prop_assert_eq!(&printed, &*attributes);
        }
    }
}
