//! Finding skills and hooks in their folders, in the order of precedence.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kit::text::unix_lines;
use kit::{Error, Kind, Result, store};
use serde::Serialize;

use crate::Manifest;

const FILE_LIMIT: u64 = 1 << 20;
/// How many levels of folders are searched, as people group their skills.
const DEPTH: u8 = 3;

/// Where a skill or a hook comes from. Of two with one name, the earlier source wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtensionSource {
    /// The agent's workspace.
    Workspace,
    /// The folders that all agents share.
    Managed,
    /// The binary.
    Bundled,
    /// A folder that the settings name.
    Extra,
}

impl ExtensionSource {
    /// Its name in a table.
    pub fn word(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Managed => "managed",
            Self::Bundled => "bundled",
            Self::Extra => "extra",
        }
    }
}

/// A skill or a hook, sound or broken.
#[derive(Debug, Clone)]
pub struct Extension {
    /// Its folder's name.
    pub name: String,
    /// Where it comes from.
    pub source: ExtensionSource,
    /// Its folder; a bundled one has none.
    pub folder: Option<PathBuf>,
    /// What it says of itself, or why that cannot be read.
    pub manifest: Result<Manifest>,
}

/// The places in which one kind of item is looked for.
pub(crate) struct SearchFolders {
    /// `SKILL.md` or `HOOK.md`.
    pub file: &'static str,
    pub folders: Vec<(ExtensionSource, PathBuf)>,
    pub bundled: Vec<(&'static str, &'static str)>,
}

impl SearchFolders {
    /// The item in force for each name, sorted. A folder that cannot be listed counts as a broken item.
    pub fn all(&self) -> Vec<Extension> {
        let mut found = BTreeMap::new();
        let (extra, first): (Vec<_>, Vec<_>) =
            self.folders.iter().partition(|(source, _)| *source == ExtensionSource::Extra);
        first.into_iter().for_each(|(source, folder)| self.search(*source, folder, DEPTH, &mut found));
        for (name, text) in &self.bundled {
            let (source, name) = (ExtensionSource::Bundled, (*name).to_owned());
            found.entry(name.clone()).or_insert_with(|| Extension {
                name,
                source,
                folder: None,
                manifest: Manifest::parse(text),
            });
        }
        extra.into_iter().for_each(|(source, folder)| self.search(*source, folder, DEPTH, &mut found));
        found.into_values().collect()
    }

    fn search(&self, source: ExtensionSource, root: &Path, depth: u8, found: &mut BTreeMap<String, Extension>) {
        let mut add = |folder: &Path, manifest| {
            let name = name_of(folder);
            found.entry(name.clone()).or_insert(Extension { name, source, folder: Some(folder.into()), manifest });
        };
        let mut groups = Vec::new();
        for folder in store::list(root).map_err(|error| add(root, Err(error))).unwrap_or_default() {
            let name = name_of(&folder);
            if name.starts_with('.') || name == "node_modules" {
                continue;
            }
            match read(&folder, self.file).transpose() {
                Some(text) => add(&folder, text.and_then(|text| self.manifest(&folder, &text))),
                None if depth > 1 => groups.push(folder),
                None => {}
            }
        }
        groups.iter().for_each(|group| self.search(source, group, depth - 1, found));
    }

    fn manifest(&self, folder: &Path, text: &str) -> Result<Manifest> {
        Manifest::parse(text).map_err(|error| error.about(folder.join(self.file).display()))
    }
}

/// The text of a folder's `file`, whose name may be in any case.
pub(crate) fn read(folder: &Path, file: &str) -> Result<Option<String>> {
    let mut path = folder.join(file);
    if !path.exists() {
        let mut entries = store::list(folder).unwrap_or_default().into_iter();
        let Some(other) = entries.find(|entry| name_of(entry).eq_ignore_ascii_case(file)) else { return Ok(None) };
        path = other;
    }
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return Err(Error::file("read", &path, "it is not a file"));
    }
    Ok(store::read_text(&path, FILE_LIMIT)?.map(|text| unix_lines(&text).into()))
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// The item whose folder is called `name`, else the only one that calls itself so.
pub(crate) fn find<'a>(items: &'a [Extension], name: &str, what: &str, list: &str) -> Result<&'a Extension> {
    let is_alias = |item: &&Extension| {
        let own = item.manifest.as_ref().ok().and_then(|manifest| manifest.name.as_ref());
        own.into_iter().chain([&item.name]).any(|own| own.eq_ignore_ascii_case(name))
    };
    let aliased: Vec<_> = items.iter().filter(is_alias).collect();
    items.iter().find(|item| item.name == name).or(aliased.first().copied().filter(|_| aliased.len() == 1)).ok_or_else(
        || {
            let close = language::names::closest(name, items.iter().map(|item| item.name.as_str()));
            Kind::NotFound.error(format!("there is no {what} {name:?}")).candidates(close).hint(list)
        },
    )
}
