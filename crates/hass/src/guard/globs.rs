//! Lists of patterns in the settings.

use glob::Pattern;
use kit::settings::SettingValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::id;

/// Patterns for entity ids or services, such as `switch.office_*`.
#[derive(Debug, Clone, Default)]
pub struct Globs(pub(super) Vec<Pattern>);

impl Globs {
    /// Whether any pattern matches.
    pub fn matches(&self, id: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(id))
    }

    /// Whether there are no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The patterns.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(Pattern::as_str)
    }
}

impl SettingValue for Globs {
    fn type_name() -> String {
        "list of patterns".into()
    }
}

impl Serialize for Globs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A pattern that no id can match would be a list entry that silently does nothing.
        let read = |text: String| {
            let glob = text.trim().to_lowercase();
            let could_match = glob.contains(['.', '*'])
                && glob.matches('.').count() < 2
                && !glob.starts_with('.')
                && !glob.ends_with('.')
                && id::is_slug(
                    &glob
                        .replace(['.', '*', '?', '[', ']', '!'], "_")
                        .replace('-', if glob.contains('[') { "_" } else { "-" }),
                );
            let pattern = Pattern::new(&glob).ok().filter(|_| could_match);
            pattern
                .ok_or_else(|| de::Error::custom(format!("{text:?} is neither an id nor a pattern such as \"lock.*\"")))
        };
        Vec::<String>::deserialize(deserializer)?.into_iter().map(read).collect::<Result<_, _>>().map(Self)
    }
}
