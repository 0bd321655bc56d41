//! Lists that a server hands out in pages.

/// The most rows that are read of any list.
pub const MOST_ROWS: usize = 10_000;

/// The first rows of a list that a server holds.
#[derive(Debug)]
pub struct PartialList<T> {
    /// The rows.
    pub rows: Vec<T>,
    /// What was left out.
    pub rest: Omitted,
}

/// What a [`PartialList`] leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Omitted {
    /// Nothing.
    None,
    /// This many rows.
    Counted(usize),
    /// Some rows, but the server does not say how many.
    Uncounted,
}

impl<T> PartialList<T> {
    pub(crate) fn empty() -> Self {
        Self { rows: Vec::new(), rest: Omitted::None }
    }

    /// The first `limit` rows. `has_more` says that the server holds some beyond those given.
    pub(crate) fn first(mut rows: Vec<T>, limit: usize, has_more: bool) -> Self {
        let rest = if has_more || rows.len() > limit { Omitted::Uncounted } else { Omitted::None };
        rows.truncate(limit);
        Self { rows, rest }
    }

    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> PartialList<U> {
        PartialList { rows: self.rows.into_iter().map(convert).collect(), rest: self.rest }
    }
}
