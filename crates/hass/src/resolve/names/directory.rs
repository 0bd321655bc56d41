//! The things in a home that have names.

use std::sync::OnceLock;

use language::names::Phrase;

use super::index::NameIndex;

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
    pub(super) fn domain(&self) -> &str {
        self.id.split_once('.').map_or("", |(domain, _)| domain)
    }

    pub(super) fn object_id(&self) -> &str {
        self.id.split_once('.').map_or("", |(_, object_id)| object_id)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        names(&self.name, &self.aliases)
    }
}

pub(super) fn names<'a>(name: &'a str, aliases: &'a [String]) -> impl Iterator<Item = &'a str> {
    std::iter::once(name).chain(aliases.iter().map(String::as_str))
}

/// Everything in a home that has a name. It must not be changed once it has been searched.
#[derive(Debug, Default)]
pub struct Directory {
    /// Its areas.
    pub areas: Vec<Area>,
    /// Its floors.
    pub floors: Vec<Floor>,
    /// Its entities.
    pub entities: Vec<Entity>,
    index: OnceLock<NameIndex>,
}

impl Directory {
    /// A directory of these things.
    pub fn new(areas: Vec<Area>, floors: Vec<Floor>, entities: Vec<Entity>) -> Self {
        Self { areas, floors, entities, index: OnceLock::new() }
    }

    pub(super) fn index(&self) -> &NameIndex {
        let names = |entity: &Entity| entity.names().map(Phrase::new).collect();
        self.index.get_or_init(|| NameIndex::new(self.entities.iter().map(names).collect()))
    }
}
