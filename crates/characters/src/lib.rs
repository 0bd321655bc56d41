//! Character profiles, who is active where, and their voices.

mod id;
mod profile;
mod store;
#[cfg(test)]
mod tests;

pub use id::CharacterId;
pub use profile::{Character, PreferredModels, Profile, Voice};
pub use store::{CharacterList, CharacterStore, SatelliteMap};
