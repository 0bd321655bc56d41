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
pub use catalogue::{ExtensionState, ExtensionStatus, SkillCatalogue};
pub use config::switch_skill;
pub use discovery::{Extension, ExtensionSource};
pub use manifest::Manifest;
pub use program::ProgramOutput;
pub use validate::{Severity, SkillProblem, validate};

/// The file that makes a folder a skill.
const SKILL_FILE: &str = "SKILL.md";
