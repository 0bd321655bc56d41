//! Entity ids and service names, which share the form `domain.name`.

use std::fmt;

use serde::{Serialize, Serializer};

/// The domain of an entity id.
pub fn domain(id: &str) -> &str {
    id.split_once('.').map_or(id, |(domain, _)| domain)
}

/// Whether `text` is a lower-case word of letters, digits and underscores.
pub fn is_slug(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// `text` as the entity id that the server would take it for, if it has that form.
pub fn normalise(text: &str) -> Option<String> {
    Some(text.trim().to_lowercase()).filter(|id| is_normal(id))
}

/// Whether `id` is an entity id just as the server writes it.
pub(crate) fn is_normal(id: &str) -> bool {
    let Some((domain, object)) = id.split_once('.') else { return false };
    let sound = |part: &str| is_slug(part) && !part.starts_with('_') && !part.ends_with('_');
    // No domain is a single letter or starts with a digit, which keeps "t.v" and "2.5" out.
    let plausible = domain.len() > 1 && domain.starts_with(|c: char| c.is_ascii_lowercase()) && !domain.contains("__");
    plausible && sound(domain) && sound(object)
}

/// A service, such as `light.turn_on`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Service {
    /// The part before the dot.
    pub domain: String,
    /// The part after it.
    pub name: String,
}

impl Service {
    /// A service by its two parts.
    pub fn new(domain: &str, name: &str) -> Self {
        Self { domain: domain.to_owned(), name: name.to_owned() }
    }

    /// Reads `domain.name` or `domain/name`, in any case.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let (domain, name) = text.split_once(['.', '/'])?;
        (is_slug(domain) && is_slug(name)).then(|| Self::new(domain, name))
    }

    /// The two parts, for matching.
    pub fn parts(&self) -> (&str, &str) {
        (&self.domain, &self.name)
    }

    /// Whether this is `homeassistant.turn_on` or a sibling, which hands on to each entity's own domain.
    pub fn is_generic(&self) -> bool {
        matches!(self.parts(), ("homeassistant", "turn_on" | "turn_off" | "toggle"))
    }

    /// Whether this is `script.NAME`, which runs that script and needs no target.
    pub fn is_script(&self) -> bool {
        self.domain == "script" && !matches!(self.name.as_str(), "turn_on" | "turn_off" | "toggle" | "reload")
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.domain, self.name)
    }
}

impl Serialize for Service {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_told_from_names() {
        assert_eq!(normalise(" LOCK.Front_Door ").as_deref(), Some("lock.front_door"));
        for name in ["front door", "t.v", "2.5", "light.*", "light.", "a.b.c", "lock._x", "St. John"] {
            assert_eq!(normalise(name), None, "{name}");
        }
        assert_eq!(Service::parse("COVER/Open_Cover"), Some(Service::new("cover", "open_cover")));
        assert_eq!(Service::parse("cover.open%5Fcover"), None);
    }
}
