//! Character profiles, who is active where, and their voices.

mod id;
mod profile;
mod store;
#[cfg(test)]
mod tests;

pub use id::Id;
pub use profile::{Character, Models, Profile, Voice};
pub use store::{CharacterStore, Places, Roster};
