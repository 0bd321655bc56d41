//! The skills that are part of the binary.

const SKILLS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The folder name and the `SKILL.md` of each bundled skill, sorted by name.
pub fn bundled() -> impl Iterator<Item = (&'static str, &'static str)> {
    SKILLS.iter().copied()
}
