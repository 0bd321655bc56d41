//! What the source of Home Assistant's integrations says of their devices, where no API tells.
//!
//! Code asks for a [`Behaviour`] and never for an integration by name.

mod finding;
mod table;

pub use finding::{Behaviour, Quirk};
pub use table::TABLE;

use crate::Facts;
use crate::registry::Entry;

/// The behaviours of the entity that has this registry entry.
pub fn of_entry(entry: &Entry) -> impl Iterator<Item = Behaviour> {
    TABLE.iter().filter(|finding| finding.concerns(entry)).map(|finding| finding.behaviour)
}

/// The findings that hold for a whole domain of an integration, for what has no registry entry.
pub(crate) fn of_platform(platform: &str) -> impl Iterator<Item = &'static Quirk> {
    TABLE.iter().filter(move |finding| finding.platform == platform && finding.translation_key.is_none())
}

/// The behaviours of an entity. One outside the registry has none.
pub(crate) fn of(facts: &Facts, entity: &str) -> Vec<Behaviour> {
    facts.entry(entity).into_iter().flat_map(of_entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_holds_for_its_platform_domain_and_key() {
        let has_half_tilt = |platform: &str, entity: &str, key: Option<&str>| {
            let (entity_id, platform, translation_key) = (entity.into(), platform.into(), key.map(Into::into));
            let entry = Entry { entity_id, platform, translation_key, ..Entry::default() };
            of_entry(&entry).any(|behaviour| behaviour == Behaviour::OpenAtHalfTilt)
        };
        assert!(has_half_tilt("lutron_caseta", "cover.a", None));
        assert!(has_half_tilt("switchbot", "cover.a", Some("cover")));
        assert!(!has_half_tilt("switchbot", "cover.a", Some("roller_shade")));
        assert!(!has_half_tilt("lutron_caseta", "light.a", None));
        assert!(!has_half_tilt("shelly", "cover.a", None));
    }

    #[test]
    fn each_finding_names_a_source_file_of_its_integration() {
        for finding in TABLE {
            let is_own = finding.source.starts_with(&format!("{}/", finding.platform));
            assert!(is_own && finding.source.ends_with(".py"), "{finding:?}");
        }
    }
}
