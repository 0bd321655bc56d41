//! What the commands of `skill-ctl` share: finding a skill, and reporting its folder.

use std::path::{Path, PathBuf};

use command::Context;
use kit::{Error, Kind, Result};
use output::{Report, View};
use serde::Serialize;
use skills::{Extension, SkillCatalogue};

/// The skills as `agent` sees them, or else the caller.
pub(super) fn catalogue(context: &mut Context, agent: Option<&str>) -> Result<SkillCatalogue> {
    let settings = context.settings()?;
    SkillCatalogue::load(settings, agent.or(settings.env().caller().agent()))
}

pub(super) fn folder_of(item: &Extension) -> Result<&Path> {
    item.folder.as_deref().ok_or_else(|| {
        let hint =
            format!("a skill folder with the same name replaces it, and `skill-ctl disable {}` hides it", item.name);
        Kind::Usage.error(format!("{} is part of homeai", item.name)).hint(hint)
    })
}

/// The folder of the skill of this name, or else the folder at this path.
pub(super) fn locate(skill: &Path, context: &mut Context) -> Result<PathBuf> {
    let is_file = skill.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
    let folder = if is_file { &Path::new(".").join(skill).with_file_name("") } else { skill };
    match catalogue(context, None)?.find(&skill.to_string_lossy()).and_then(folder_of) {
        Ok(folder) => Ok(folder.into()),
        Err(_) if folder.is_dir() => folder.canonicalize().map_err(|error| Error::file("read", folder, error)),
        Err(error) => Err(error),
    }
}

/// The folder of a skill that was added or removed.
#[derive(Serialize)]
pub(super) struct SkillFolder {
    pub name: String,
    pub path: PathBuf,
}

impl SkillFolder {
    /// A new skill, with a note if it cannot be used yet.
    pub fn new(path: PathBuf, context: &mut Context) -> Result<Self> {
        let (name, catalogue) = (path.file_name().unwrap_or_default().display().to_string(), catalogue(context, None)?);
        let item = catalogue.find(&name)?;
        let standing = catalogue.standing(item);
        if item.folder.as_ref() == Some(&path) && skills::bundled().any(|(bundled, _)| bundled == name) {
            context.note(format!("it hides the bundled skill {name}; `skill-ctl remove {name}` brings that back"));
        }
        context.note_all(match item.folder.as_ref().filter(|folder| **folder != path) {
            Some(other) => Some(format!("{} comes first, and hides it", other.display())),
            None => standing.fault().or_else(|| (!standing.enabled).then(|| "the settings disable it".into())),
        });
        Ok(Self { name, path })
    }
}

impl Report for SkillFolder {
    fn view(&self) -> View {
        View::Text(self.path.display().to_string())
    }
}
