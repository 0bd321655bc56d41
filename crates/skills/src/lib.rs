//! Skills and hooks: folders that describe themselves in a Markdown file, and may hold something to run.

mod bundled;
mod catalogue;
mod config;
mod discovery;
mod frontmatter;
pub mod hooks;
mod manifest;
pub mod package;
mod program;
mod requirements;
mod validate;

pub use bundled::bundled;
pub use catalogue::{Catalogue, Standing, State};
pub use config::switch_skill;
pub use discovery::{Item, Source};
pub use manifest::Manifest;
pub use program::Output;
pub use validate::{Finding, Severity, validate};

/// The file that makes a folder a skill.
const SKILL_FILE: &str = "SKILL.md";
