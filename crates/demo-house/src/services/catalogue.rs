//! The services that the house offers, described as `get_services` describes them.

use std::borrow::Cow;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::error::{ApiError, Result};
use crate::house::embedded;
use crate::json::{Fields, Map};
use crate::model::{Entity, HomeState, ids};

/// Descriptions by `domain.service`.
static FIXED: LazyLock<Map> = LazyLock::new(|| embedded(include_str!("../../house/services.json")));

/// Every description, by domain and then service.
pub fn all(home: &HomeState) -> Value {
    let mut domains = json!({});
    for (action, spec) in FIXED.iter() {
        domains[ids::domain(action)][ids::object_id(action)] = spec.clone();
    }
    for script in home.in_domain("script") {
        domains["script"][&script.unique_id] = describe(script);
    }
    domains
}

pub(super) fn exists(action: &str) -> bool {
    FIXED.contains_key(action)
}

pub(super) fn find(home: &HomeState, domain: &str, service: &str) -> Result<Cow<'static, Value>> {
    let fixed = FIXED.get(&format!("{domain}.{service}")).map(Cow::Borrowed);
    let script = || script_named(home, service).filter(|_| domain == "script");
    fixed
        .or_else(|| script().map(describe).map(Cow::Owned))
        .ok_or_else(|| ApiError::NotFound(format!("Service {domain}.{service} not found.")))
}

/// A script's service keeps its first name when the entity is renamed.
pub(super) fn script_named<'a>(home: &'a HomeState, service: &str) -> Option<&'a Entity> {
    home.in_domain("script").find(|script| script.unique_id == service)
}

fn describe(script: &Entity) -> Value {
    json!({
        "name": script.name(),
        "description": script.config.text("description").unwrap_or_default(),
        "fields": script.config.field("fields").unwrap_or(&json!({})),
        "response": {"optional": true},
    })
}

/// Whether the entity has one of the feature sets that the service asks for.
pub(super) fn is_supported(action: &str, spec: &Value, entity: &Entity) -> bool {
    // Here the server accepts more than its description says: any fan that has speeds.
    if action == "fan.set_preset_mode" && entity.supports(1) {
        return true;
    }
    let needs = spec["target"]["entity"][0].list("supported_features");
    needs.is_empty() || needs.iter().filter_map(Value::as_u64).any(|bits| entity.supports(bits))
}
