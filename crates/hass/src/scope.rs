//! The part of the house that a caller can see and move.

use std::sync::Arc;

use language::names::fold;

use crate::guard::Globs;

/// A caller's part of the house: what all of its rules allow. The default has no rule, and is the whole house.
#[derive(Debug, Clone, Default)]
pub struct CallerScope(Option<Arc<[ScopeRule]>>);

/// What one table of the policy allows.
#[derive(Debug, Clone)]
pub struct ScopeRule {
    /// The entities that are listed by id or pattern.
    pub entities: Option<Globs>,
    /// The areas and floors whose entities are allowed as well.
    pub areas: Option<Vec<String>>,
    /// Whether an entity also has to be exposed to Assist.
    pub only_exposed: bool,
}

impl ScopeRule {
    /// Whether it allows everything.
    pub fn is_whole_house(&self) -> bool {
        self.entities.is_none() && self.areas.is_none() && !self.only_exposed
    }
}

impl CallerScope {
    /// Whether it hides nothing.
    pub fn is_whole_house(&self) -> bool {
        self.0.is_none()
    }

    /// Its rules.
    pub fn rules(&self) -> &[ScopeRule] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl FromIterator<ScopeRule> for CallerScope {
    fn from_iter<I: IntoIterator<Item = ScopeRule>>(rules: I) -> Self {
        let rules: Vec<_> = rules.into_iter().filter(|rule| !rule.is_whole_house()).collect();
        Self((!rules.is_empty()).then(|| rules.into()))
    }
}

/// Whether a word of `areas` means the area or floor with this id and name.
pub(crate) fn is_called(wanted: &str, id: &str, name: &str) -> bool {
    wanted == id || fold(wanted) == fold(name)
}
