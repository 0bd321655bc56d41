//! Who reads the memories, and which of them that reader may see.

use kit::{Kind, Result};

use crate::{Item, Note, Origin, Scope};

/// The usual categories. Any other may stand for something sensitive.
pub const EVERYDAY_CATEGORIES: [&str; 3] = ["preference", "fact", "routine"];

/// Whether a memory of this category may leave the home at all.
pub(crate) fn is_everyday(category: Option<&str>) -> bool {
    category.is_none_or(|category| EVERYDAY_CATEGORIES.contains(&category.trim().to_lowercase().as_str()))
}

/// Whether an item's scope, category or file allows an outsider to see it. Its text may still rule that out.
pub(crate) fn is_shareable(item: &Item) -> bool {
    match &item.origin {
        Origin::Memory { scope, category, .. } => *scope == Scope::General && is_everyday(category.as_deref()),
        Origin::Note { file, .. } => *file == Note::Soul.file(),
    }
}

/// A reader.
pub enum Audience {
    /// A person or a model in the home, who may see everything.
    Local,
    /// A model elsewhere, or a group. It gets only `SOUL.md` and general memories of the everyday categories, and of
    /// those only the texts that the function lets pass.
    Outside(Box<dyn Fn(&str) -> bool>),
}

impl Audience {
    pub(crate) fn may_see(&self, item: &Item) -> bool {
        let Self::Outside(may_leave) = self else { return true };
        is_shareable(item) && may_leave(&item.text())
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self, Self::Local)
    }

    /// Fails for an outsider. Use it where nothing can be withheld in part, as in an export. `what` begins the error.
    pub(crate) fn require_local(&self, what: &str) -> Result<()> {
        let message = format!("blocked: {what} withheld from a reader who may be outside the home");
        if self.is_local() { Ok(()) } else { Err(Kind::Blocked.error(message).hint("tell the user")) }
    }
}
