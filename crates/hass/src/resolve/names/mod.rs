//! From a name as it is spoken to the entities that it means.
//!
//! Every word of a request must be accounted for by an entity's name, its place or its kind. A word
//! left over rules the entity out, and a tie is refused; nothing is chosen by a score.

mod choice;
mod fit;
mod groups;
mod joined;
mod kinds;
mod places;
mod request;
mod search;
#[cfg(test)]
mod tests;
mod vocabulary;

use language::names::{Phrase, WordSet, overlap, same_word};

/// A room, or another part of the home.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Area {
    /// Its id in the area registry.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// The floor that it is on.
    pub floor_id: Option<String>,
}

/// A storey, which holds areas.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Floor {
    /// Its id in the floor registry.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its other names.
    pub aliases: Vec<String>,
}

/// What is known of an entity that helps to name it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entity {
    /// Its entity id.
    pub id: String,
    /// Its friendly name.
    pub name: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// Its own area, or else its device's.
    pub area_id: Option<String>,
    /// Its device class, such as `blind` or `temperature`.
    pub device_class: Option<String>,
    /// The ids of its members, if it is a group.
    pub members: Vec<String>,
    /// Hidden, or for configuration or diagnosis: found by its own name, never by a plural or a place.
    pub secondary: bool,
}

impl Entity {
    fn domain(&self) -> &str {
        self.id.split_once('.').map_or("", |(domain, _)| domain)
    }

    fn object_id(&self) -> &str {
        self.id.split_once('.').map_or("", |(_, object_id)| object_id)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        names(&self.name, &self.aliases)
    }
}

fn names<'a>(name: &'a str, aliases: &'a [String]) -> impl Iterator<Item = &'a str> {
    std::iter::once(name).chain(aliases.iter().map(String::as_str))
}

/// Everything in a home that has a name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Directory {
    /// Its areas.
    pub areas: Vec<Area>,
    /// Its floors.
    pub floors: Vec<Floor>,
    /// Its entities.
    pub entities: Vec<Entity>,
}

/// How a text came to mean its entities.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The exact name, alias or object id of one entity.
    Name,
    /// One entity, by its place, its kind or a part of its name.
    Described,
    /// A plural, or "all".
    Set,
    /// A bare area or floor: all that is there, for the caller to narrow.
    Place,
}

/// What a text means.
#[derive(Debug, Clone, PartialEq)]
pub struct Found<'a> {
    /// At least one entity, in order of id.
    pub entities: Vec<&'a Entity>,
    /// How they were found.
    pub basis: Basis,
    /// Whether it took a correction of spelling or sound.
    pub corrected: bool,
}

/// Why a text means nothing for certain.
#[derive(Debug, Clone, PartialEq)]
pub enum Miss<'a> {
    /// These fit equally well.
    Ambiguous(Vec<&'a Entity>),
    /// The place exists, but holds no such thing.
    NothingThere {
        /// The place's name.
        place: String,
        /// What it does hold, of the domains asked for.
        present: Vec<&'a Entity>,
    },
    /// Nothing is called so.
    Unknown {
        /// Up to three entities with a similar name, best first.
        closest: Vec<&'a Entity>,
    },
}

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
        let kind = kinds::Mention::find(&words, WordSet::default());
        let kind = kind.filter(|kind| kind.words == WordSet::span(0..words.len()));
        let class = words.join("_");
        let is_of_kind = |entity: &&Entity| match kind {
            Some(kind) => {
                let says_so = |name| overlap(&words, &Phrase::new(name).words(), same_word).asked.covers(kind.words);
                kind.kinship(entity, entity.names().any(says_so)) != kinds::Kinship::Unrelated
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
