//! What a search for a name ends in.

use super::directory::Entity;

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
