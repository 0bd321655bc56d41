//! Making and checking identifiers.

use std::hash::{DefaultHasher, Hash, Hasher};

/// The part of an entity id before the dot.
pub fn domain(entity_id: &str) -> &str {
    entity_id.split_once('.').map_or(entity_id, |(domain, _)| domain)
}

/// The part of an entity id after the dot.
pub fn object_id(entity_id: &str) -> &str {
    entity_id.split_once('.').map_or(entity_id, |(_, object_id)| object_id)
}

pub fn is_entity_id(text: &str) -> bool {
    let is_slug = |part: &str| {
        let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        !part.is_empty() && part.bytes().all(allowed) && part.trim_matches('_') == part
    };
    text.split_once('.').is_some_and(|(domain, object_id)| is_slug(domain) && is_slug(object_id))
}

/// "Ground Floor" becomes `ground_floor`.
pub fn slug(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "unknown".into() } else { words.join("_").to_lowercase() }
}

/// A new id in the form of a registry's. Not for secrets.
pub fn fresh() -> String {
    format!("{:032x}", fastrand::u128(..))
}

/// The same form, but always the same for one name, so that it needs no table.
pub fn of(name: &str) -> String {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    format!("{:032x}", fastrand::Rng::with_seed(hasher.finish()).u128(..))
}
