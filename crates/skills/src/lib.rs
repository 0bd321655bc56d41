//! Skills and hooks: folders that describe themselves in a Markdown file, and may hold something to run.

mod bundled;
mod catalogue;
mod config;
mod frontmatter;
pub mod hooks;
mod manifest;
mod needs;
pub mod package;
mod program;
mod shelf;
mod validate;

pub use bundled::bundled;
pub use catalogue::{Catalogue, Standing, State};
pub use config::switch_skill;
pub use manifest::Manifest;
pub use program::Output;
pub use shelf::{Item, Source};
pub use validate::{Finding, Severity, validate};

/// The file that makes a folder a skill.
const SKILL_FILE: &str = "SKILL.md";
