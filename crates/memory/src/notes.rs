//! Markdown memory, laid out as in an OpenClaw workspace.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::{Error, Kind, Result, store};
use language::names::fold;
use serde::Serialize;

use crate::config::Config;
use crate::note::{Note, day_of, stem};
use crate::{Item, passages};

const SIZE_LIMIT: u64 = 16 << 20;

/// The text of a note.
#[derive(Debug, Serialize)]
pub struct Page {
    /// Its file, as a search cites it.
    pub file: String,
    /// What it says; empty if nothing has been written yet.
    pub content: String,
}

/// The folder of our own notes, and the others that are searched.
pub struct Workspace {
    pub folder: PathBuf,
    others: Vec<PathBuf>,
}

impl Workspace {
    pub fn new(env: &Env, config: &Config) -> Self {
        // Cron and agents start anywhere, so a relative folder cannot be relative to where they stand.
        let place = |folder: &String| env.expand_from_home(folder);
        let folder = config.workspace.as_ref().map_or_else(|| env.data_dir().join("workspace"), place);
        Self { folder, others: config.folders.iter().map(place).collect() }
    }

    /// Any name but a note's own has to be that of a file that is searched.
    pub fn read(&self, note: Result<Note, &str>) -> Result<Page> {
        let file = note.map(Note::file).or_else(|cited| {
            let known: Vec<_> = self.files(&mut Vec::new()).iter().map(|path| self.cite(path)).collect();
            known.iter().find(|file| *file == cited).cloned().ok_or_else(|| {
                Kind::NotFound
                    .error(format!("there is no note {cited:?}"))
                    .candidates(language::names::closest(cited, known.iter().map(String::as_str)))
                    .hint("name memory, user, soul, today, a date, or a file that a search cited")
            })
        })?;
        Ok(Page { content: text_of(&self.folder.join(&file))?, file })
    }

    /// Replaces a note by what `edit` makes of it, and returns the old text.
    pub fn rewrite(&self, note: Note, edit: impl FnOnce(&str) -> String) -> Result<String> {
        let path = self.folder.join(note.file());
        let _lock = store::lock(&path)?;
        let old = text_of(&path)?;
        store::replace_within(&path, edit(&old).as_bytes(), SIZE_LIMIT)?;
        Ok(old)
    }

    /// The passages of every file. What cannot be read is remarked on and passed over.
    pub fn passages(&self, remarks: &mut Vec<String>) -> Vec<Item> {
        let mut all = Vec::new();
        for path in self.files(remarks) {
            match text_of(&path) {
                Ok(text) => all.append(&mut passages::split(&self.cite(&path), &text)),
                Err(error) => remarks.push(error.message),
            }
        }
        all
    }

    fn cite(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).display().to_string()
    }

    pub fn files(&self, remarks: &mut Vec<String>) -> Vec<PathBuf> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        let mut folders: Vec<_> = self.others.iter().chain([&self.folder]).cloned().collect();
        while let Some(folder) = folders.pop() {
            let entries = match fs::canonicalize(&folder).and_then(|real| Ok((real.read_dir()?, seen.insert(real)))) {
                Ok((entries, true)) => entries,
                Err(error) if folder != self.folder || folder.exists() => {
                    remarks.push(Error::file("search", &folder, error).message);
                    continue;
                }
                _ => continue,
            };
            for entry in entries.flatten() {
                let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), folder.join(entry.file_name()));
                if name.starts_with('.') || name == "node_modules" {
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if name.ends_with(".md") && path.is_file() {
                    files.push(path);
                }
            }
        }
        files.sort();
        files
    }
}

/// Whether a [folded](fold) query is the name of a note's file, or mentions its day.
pub(crate) fn is_named_by(file: &str, query: &str) -> bool {
    let names = [stem(file), &format!("{}.md", stem(file)), file].map(fold);
    if !query.is_empty() && names.iter().any(|name| name == query) {
        return true;
    }
    let Some(day) = day_of(file) else { return false };
    let words: Vec<_> = query.split(' ').collect();
    let year = day.format("%Y").to_string();
    let is_other_year = |word: &&str| word.len() == 4 && word.starts_with("20") && *word != year;
    let mentions =
        |format: &&str| format!(" {query} ").contains(&format!(" {} ", fold(&day.format(format).to_string())));
    mentions(&"%F") || !words.iter().any(is_other_year) && ["%-d %B", "%B %-d", "%-d %b", "%b %-d"].iter().any(mentions)
}

fn text_of(path: &Path) -> Result<String> {
    Ok(kit::text::unix_lines(&store::read_text(path, SIZE_LIMIT)?.unwrap_or_default()).into())
}
