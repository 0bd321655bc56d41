//! Several things in one text: "kitchen and bedroom lights", "the porch and the coffee maker".

use language::vocabulary::names::AND;

use super::directory::Directory;
use super::outcome::{Basis, Found};
use super::vocabulary::DEFINITE_ARTICLE;

/// Each part is a search of its own.
const MOST_PARTS: usize = 8;

impl Directory {
    /// What each part of a text with "and" means; `None` unless all are clear without a correction.
    pub(crate) fn resolve_joined(&self, text: &str, domains: &[&str]) -> Option<Vec<Found<'_>>> {
        let text = text.to_lowercase();
        let and = format!(" {AND} ");
        let (front, last) = text.trim().rsplit_once(&and)?;
        let parts: Vec<_> =
            front.split(',').flat_map(|part| part.split(&and)).map(str::trim).filter(|part| !part.is_empty()).collect();
        if parts.is_empty() || parts.len() >= MOST_PARTS {
            return None;
        }
        let clear = |text: &str| self.resolve(text, domains).ok().filter(|found| !found.corrected);
        let (end, noun) = (clear(last)?, last.rsplit(' ').next()?);
        let part = |part: &&str| {
            // Alone, the "front" of "front and back lights" would fit the front door.
            let alone = clear(part).filter(|found| match found.basis {
                Basis::Name | Basis::Set => true,
                Basis::Place => end.basis == Basis::Place,
                Basis::Described => part.contains(' ') && !part.starts_with(DEFINITE_ARTICLE),
            });
            let has_noun = alone.as_ref().is_some_and(|found| found.basis == Basis::Set);
            let with_noun = clear(&format!("{part} {noun}")).filter(|_| end.basis != Basis::Place && !has_noun);
            match (alone, with_noun) {
                (Some(alone), Some(with_noun)) if alone.entities != with_noun.entities => None,
                (alone, with_noun) => alone.or(with_noun),
            }
        };
        let mut all = parts.iter().map(part).collect::<Option<Vec<_>>>()?;
        all.push(end);
        Some(all)
    }
}
