//! The questions that a directory answers.

use language::names::{Phrase, WordSet, overlap, same_word};

use super::directory::{Area, Directory, Entity};
use super::outcome::{Found, Miss};
use super::{kinds, places, search};

impl Directory {
    /// The entities that `text` means, among those of `domains` (any, if that is empty).
    pub fn resolve(&self, text: &str, domains: &[&str]) -> Result<Found<'_>, Miss<'_>> {
        let asked = Phrase::asked(text).ok_or(Miss::Unknown { closest: Vec::new() })?;
        search::Search::new(self, domains).resolve(text, &asked)
    }

    /// Every entity of the kind or device class that `text` names, such as `blinds`, `thermostat` or `moisture`.
    pub fn of_kind(&self, text: &str) -> Vec<&Entity> {
        let Some(asked) = Phrase::asked(text) else { return Vec::new() };
        let words = asked.words();
        let kind = kinds::KindMention::find(&words, WordSet::default());
        let kind = kind.filter(|kind| kind.words == WordSet::span(0..words.len()));
        let class = words.join("_");
        let is_of_kind = |entity: &&Entity| match kind {
            Some(kind) => {
                let says_so = |name| overlap(&words, &Phrase::new(name).words(), same_word).asked.covers(kind.words);
                kind.kind_match(entity, entity.names().any(says_so)) != kinds::KindMatch::Unrelated
            }
            None => entity.device_class.as_ref() == Some(&class),
        };
        self.entities.iter().filter(is_of_kind).collect()
    }

    /// The area, or the areas of the floor, with this id, name or alias.
    pub fn areas_named(&self, text: &str) -> Vec<&Area> {
        if let Some(area) = self.areas.iter().find(|area| area.id == text) {
            return vec![area];
        }
        let Some(asked) = Phrase::asked(text) else { return Vec::new() };
        let named = places::Places::new(self).called(&asked.words());
        if !named.is_empty() {
            return named;
        }
        self.areas.iter().filter(|area| area.floor_id.as_deref() == Some(text)).collect()
    }
}
