//! Character profiles, who is active where, and their voices.

mod cast;
mod id;
mod profile;
#[cfg(test)]
mod tests;

pub use cast::{Cast, Places, Roster};
pub use id::Id;
pub use profile::{Character, Models, Profile, Voice};
