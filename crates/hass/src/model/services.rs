//! The server's descriptions of its services: their fields, and the entities that they take.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::State;
use crate::id::Service;

/// Every service. A description is parsed only when it is asked for.
#[derive(Debug, Default, Deserialize)]
pub struct ServiceCatalogue(BTreeMap<String, BTreeMap<String, Box<RawValue>>>);

impl ServiceCatalogue {
    /// All services, in order.
    pub fn all(&self) -> impl Iterator<Item = Service> {
        self.0.iter().flat_map(|(domain, services)| services.keys().map(|name| Service::new(domain, name)))
    }

    /// The domains that have a service of this name.
    pub fn domains_with<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(_, services)| services.contains_key(name)).map(|(domain, _)| domain.as_str())
    }

    /// Whether the server has this service.
    pub fn has(&self, service: &Service) -> bool {
        self.0.get(&service.domain).is_some_and(|services| services.contains_key(&service.name))
    }

    /// A service's description. An integration that writes an odd one gets an empty one.
    pub fn describe(&self, service: &Service) -> Option<Description> {
        Some(serde_json::from_str(self.0.get(&service.domain)?.get(&service.name)?.get()).unwrap_or_default())
    }
}

/// What a service takes and gives.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Description {
    /// Its fields, out of the sections that group them on screen.
    #[serde(deserialize_with = "flattened")]
    pub fields: Vec<Field>,
    target: Option<Target>,
    response: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Target {
    entity: Vec<Filter>,
}

/// A condition on an entity. Each part that is given has to hold.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Filter {
    domain: Vec<String>,
    /// Sets of feature bits, of which the entity must have one.
    supported_features: Vec<u64>,
    /// For each attribute, values of which it must have one.
    attribute: BTreeMap<String, Vec<Value>>,
}

impl Filter {
    fn admits(&self, state: &State) -> bool {
        let has_one_of = |(name, wanted): (&String, &Vec<Value>)| match state.attributes.get(name) {
            Some(Value::Array(values)) => values.iter().any(|value| wanted.contains(value)),
            value => value.is_some_and(|value| wanted.contains(value)),
        };
        (self.supported_features.is_empty() || self.supported_features.iter().any(|bits| state.supports(*bits)))
            && self.attribute.iter().all(has_one_of)
    }
}

impl Description {
    /// Whether the service is aimed at entities.
    pub fn takes_target(&self) -> bool {
        self.target.is_some()
    }

    /// The domains of the entities that it takes; empty if it does not say.
    pub fn domains(&self) -> Vec<&str> {
        self.filters().iter().flat_map(|filter| &filter.domain).map(String::as_str).collect()
    }

    /// Whether an entity of a fitting domain has the features that the service needs.
    pub fn suits(&self, state: &State) -> bool {
        self.filters().is_empty() || self.filters().iter().any(|filter| filter.admits(state))
    }

    /// Whether the service can answer with data.
    pub fn responds(&self) -> bool {
        self.response.is_some()
    }

    /// A field by name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    fn filters(&self) -> &[Filter] {
        self.target.as_ref().map_or(&[], |target| &target.entity)
    }
}

/// One field of a service.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Field {
    /// Its name.
    #[serde(skip)]
    pub name: String,
    /// Whether it must be given.
    pub required: bool,
    selector: Option<Map<String, Value>>,
    filter: Filter,
}

impl Field {
    /// The kind of value that it takes, such as `number` or `select`.
    pub fn kind(&self) -> Option<&str> {
        self.selector.as_ref()?.keys().next().map(String::as_str)
    }

    /// A detail of that kind, such as `max`, `options` or `multiple`.
    pub fn detail(&self, name: &str) -> Option<&Value> {
        self.selector.as_ref()?.values().next()?.get(name)
    }

    /// The values to choose from, if the field has a fixed set.
    pub fn options(&self) -> Vec<&str> {
        let options = self.detail("options").and_then(Value::as_array).into_iter().flatten();
        options.filter_map(|option| option.get("value").unwrap_or(option).as_str()).collect()
    }

    /// Whether this entity can honour the field.
    pub fn suits(&self, state: &State) -> bool {
        self.filter.admits(state)
    }
}

fn flattened<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Field>, D::Error> {
    fn collect(fields: Map<String, Value>, all: &mut Vec<Field>) {
        for (name, mut field) in fields {
            match field.get_mut("fields").map(Value::take) {
                Some(Value::Object(section)) => collect(section, all),
                _ => all.push(Field { name, ..serde_json::from_value(field).unwrap_or_default() }),
            }
        }
    }
    let mut all = Vec::new();
    collect(Map::deserialize(deserializer)?, &mut all);
    Ok(all)
}
