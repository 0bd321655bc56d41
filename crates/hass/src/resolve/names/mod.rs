//! From a name as it is spoken to the entities that it means.
//!
//! Every word of a request must be accounted for by an entity's name, its place or its kind. A word
//! left over rules the entity out, and a tie is refused; nothing is chosen by a score.

mod choice;
mod directory;
mod fit;
mod groups;
mod index;
mod joined;
mod kind_table;
mod kinds;
mod lookup;
mod outcome;
mod places;
mod request;
mod search;
mod similarity;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use directory::{Area, Directory, Entity, Floor};
pub use outcome::{Basis, Found, Miss};
