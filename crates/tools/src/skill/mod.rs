//! `skill-ctl`: the skills that agents can use.

mod describe;
mod install;
mod list;
mod new;
mod pack;
mod remove;
mod run;
mod switch;
mod update;
mod validate;

use std::path::{Path, PathBuf};

use kit::{Error, Kind, Result};
pub use list::state_cell;
use output::{Report, View};
use serde::Serialize;
use skills::{Catalogue, Item};

use command::{Context, Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "skill-ctl",
    aliases: &[],
    about: "Find, run, write and install skills: folders with a SKILL.md, and scripts in any language",
    group: "skills",
    topic: Some(modes::Category::Chat),
    traits: &[Trait::PrintsMemories, Trait::PrintsAnything, Trait::HandsOn],
    groups: &[],
    commands: &[
        entry::<list::List>(),
        entry::<describe::Describe>(),
        entry::<run::Run>(),
        entry::<new::New>(),
        entry::<validate::Validate>(),
        entry::<install::Install>(),
        entry::<update::Update>(),
        entry::<remove::Remove>(),
        entry::<switch::Enable>(),
        entry::<switch::Disable>(),
        entry::<pack::Pack>(),
    ],
};

/// The skills as `agent` sees them, or else the caller.
fn catalogue(context: &mut Context, agent: Option<&str>) -> Result<Catalogue> {
    let settings = context.settings()?;
    Catalogue::load(settings, agent.or(settings.env().caller().agent()))
}

fn folder_of(item: &Item) -> Result<&Path> {
    item.folder.as_deref().ok_or_else(|| {
        let hint = format!("a folder of that name takes its place, and `skill-ctl disable {}` hides it", item.name);
        Kind::Usage.error(format!("{} is part of homeai", item.name)).hint(hint)
    })
}

/// The folder of the skill of this name, or else the folder at this path.
fn locate(skill: &Path, context: &mut Context) -> Result<PathBuf> {
    let is_file = skill.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
    let folder = if is_file { &Path::new(".").join(skill).with_file_name("") } else { skill };
    match catalogue(context, None)?.find(&skill.to_string_lossy()).and_then(folder_of) {
        Ok(folder) => Ok(folder.into()),
        Err(_) if folder.is_dir() => folder.canonicalize().map_err(|error| Error::file("read", folder, error)),
        Err(error) => Err(error),
    }
}

/// A folder that has come or gone.
#[derive(Serialize)]
struct Placed {
    name: String,
    path: PathBuf,
}

impl Placed {
    /// A new skill, with a note if it cannot be used yet.
    fn new(path: PathBuf, context: &mut Context) -> Result<Self> {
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

impl Report for Placed {
    fn view(&self) -> View {
        View::Text(self.path.display().to_string())
    }
}
