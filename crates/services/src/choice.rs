//! One item of a server's list, by its id or by its name as people say it.

use kit::{Kind, Result};
use language::names::{Pick, closest, pick, says_too_little};

/// Something that a server lists.
pub(crate) trait Named {
    /// What tells it from all others.
    fn id(&self) -> &str;
    /// What people call it.
    fn name(&self) -> &str {
        self.id()
    }
}

impl Named for String {
    fn id(&self) -> &str {
        self
    }
}

/// The item that `text` means. `noun` is what an error calls it.
pub(crate) fn choose<'a, T: Named>(text: &str, items: &'a [T], noun: &str) -> Result<&'a T> {
    if let Some(item) = items.iter().find(|item| item.id() == text.trim()) {
        return Ok(item);
    }
    match pick(text, items, |item| vec![item.name()]) {
        Pick::One { item, .. } => require_enough(text, item.name()).map(|()| item),
        Pick::Several(all) => {
            Err(Kind::NotFound.error(format!("{text:?} fits several {noun}s")).candidates(all.into_iter().map(T::id)))
        }
        Pick::None => Err(Kind::NotFound
            .error(format!("there is no {noun} {text:?}"))
            .candidates(closest(text, items.iter().map(T::name)))),
    }
}

/// Fails if `text` leaves out what matters in `name`.
pub(crate) fn require_enough(text: &str, name: &str) -> Result<()> {
    if !says_too_little(text, name) {
        return Ok(());
    }
    let error = Kind::NotFound.error(format!("{text:?} is only part of {name:?}, which may be something else"));
    Err(error.candidates([name]).hint("give its whole name, if that is what the user means"))
}
