//! Reading and changing the memories and notes of one character.

use characters::{CharacterId, CharacterStore};
use kit::settings::Settings;
use kit::{Error, Kind, Result};
use language::names::closest;
use serde::Serialize;

use crate::audience::is_shareable;
use crate::config::Config;
use crate::item::checked;
use crate::memory_file::{self, MemoryFile};
use crate::note::Note;
use crate::notes::Workspace;
use crate::record::Record;
use crate::{Audience, Item, Origin, Page, Scope, index};

/// The general memories, one character's personal ones, and the notes.
pub struct MemoryStore {
    /// What the user should be told besides the result, such as that search ran without its model.
    pub remarks: Vec<String>,
    /// Told how many texts have been indexed, and of how many, when that takes a while.
    pub on_progress: Box<dyn Fn(usize, usize)>,
    /// Who reads what is returned. What they may not see is treated as if it were not there.
    pub audience: Audience,
    pub(crate) settings: Settings,
    pub(crate) config: Config,
    pub(crate) character: CharacterId,
}

/// The result of adding a memory.
#[derive(Debug, Serialize)]
pub struct Added {
    /// The memory.
    #[serde(flatten)]
    pub item: Item,
    /// `false` if the same text was there already.
    pub stored: bool,
    /// An older memory about the same thing, which has been left in place.
    pub may_replace: Option<Item>,
}

impl MemoryStore {
    /// The memories of a character, by default the active one.
    pub fn open(settings: &Settings, character: Option<CharacterId>) -> Result<Self> {
        let satellite = settings.env().caller().satellite();
        Ok(Self {
            remarks: Vec::new(),
            on_progress: Box::new(|_, _| {}),
            audience: Audience::Local,
            config: settings.get()?,
            character: character.map_or_else(|| CharacterStore::new(settings.env()).places()?.id_at(satellite), Ok)?,
            settings: settings.clone(),
        })
    }

    /// Fails if `id` is no character's id, but clearly one's name. Memories that are there already stay in reach.
    pub fn require_id(&mut self, id: &CharacterId) -> Result<()> {
        let characters = CharacterStore::new(self.settings.env());
        let meant = characters.find(id.as_str()).ok().or_else(|| characters.namesake(id.as_str(), id));
        let Some(meant) = meant.filter(|meant| meant.id != *id) else { return Ok(()) };
        let message = format!("no character has the id {id}; the id of {} is {}", meant.name(), meant.id);
        if MemoryFile::new(self.settings.env(), Scope::Personal, id).path.exists() {
            self.remarks.push(message);
            return Ok(());
        }
        Err(Kind::NotFound.error(message).candidates([meant.id.as_str()]).hint("character-ctl list"))
    }

    /// The memories of one scope or both, oldest first in each.
    pub fn list(&self, scope: Option<Scope>) -> Result<Vec<Item>> {
        self.memory_files(scope).try_fold(Vec::new(), |mut all, memory_file| {
            all.extend(memory_file.items()?.into_iter().filter(|item| self.audience.may_see(item)));
            Ok(all)
        })
    }

    /// How many memories of one scope or both the audience may not see. With `is_exact` unset, only those are counted
    /// that their scope or category rules out, so that no text has to be classified.
    pub fn count_withheld(&self, scope: Option<Scope>, is_exact: bool) -> Result<usize> {
        let mut count = 0;
        for memory_file in self.memory_files(scope).filter(|_| !self.audience.is_local()) {
            let is_withheld = |item: &&Item| if is_exact { !self.audience.may_see(item) } else { !is_shareable(item) };
            count += memory_file.items()?.iter().filter(is_withheld).count();
        }
        Ok(count)
    }

    /// The memory with this id.
    pub fn find(&self, id: &str, scope: Option<Scope>) -> Result<Item> {
        let items = self.file_holding(id, scope)?.items()?;
        let item = items.into_iter().find(|item| item.id == id).ok_or_else(|| missing(id, &[]))?;
        if !self.audience.may_see(&item) {
            self.audience.require_local("that memory is")?;
        }
        Ok(item)
    }

    /// The passages of all notes.
    pub fn passages(&self) -> Vec<Item> {
        let mut passages = self.workspace().passages(&mut Vec::new());
        passages.retain(|passage| self.audience.may_see(passage));
        passages
    }

    /// Stores a memory, unless the same text is in that scope already; then that one gets the `category`, if any.
    pub fn add(&mut self, scope: Scope, text: &str, category: Option<&str>) -> Result<Added> {
        let (text, memory_file, mut stored) = (checked(text)?, self.memory_file(scope), false);
        let record =
            Record { content: text.into(), category: Some(category.unwrap_or("fact").into()), ..Record::default() };
        let items = memory_file.to_items(memory_file.change(|records| {
            stored = memory_file::append(records, vec![record], self.settings.env().now()) > 0;
            Ok(stored)
        })?);
        let mut item =
            items.iter().rfind(|item| item.content.trim() == text).cloned().ok_or_else(|| missing(text, &[]))?;
        let differs =
            |old: &Item| matches!(&old.origin, Origin::Memory { category: had, .. } if had.as_deref() != category);
        if !stored && category.is_some() && items.iter().any(|old| old.content.trim() == text && differs(old)) {
            item = self.update(&item.id, Some(scope), None, category)?;
            self.remarks.extend(category.map(|category| format!("its category is now {category}")));
        }
        let may_replace = stored.then(|| self.most_similar(&item, memory_file, items)).flatten();
        let may_replace = may_replace.filter(|old| self.audience.may_see(old));
        Ok(Added { item, stored, may_replace })
    }

    /// Changes a memory's text, its category or both. Nothing of the old text remains.
    pub fn update(&self, id: &str, scope: Option<Scope>, text: Option<&str>, category: Option<&str>) -> Result<Item> {
        let text = text.map(checked).transpose()?;
        self.edit(id, scope, |records, at, copies| {
            let new_text = text.filter(|text| *text != records[at].content.trim());
            if records.iter().any(|record| Some(record.content.trim()) == new_text) {
                return Err(Kind::Usage.error("another memory says exactly that").hint("delete this one instead"));
            }
            for &copy in copies.iter().filter(|_| category.is_some()) {
                records[copy].category = category.map(Into::into);
            }
            let record = &mut records[at];
            if record.own_id().is_none() {
                record.set_id(id);
            }
            record.content = text.unwrap_or(&record.content).into();
            let record = record.clone();
            remove(records, |place| new_text.is_some() && place != at && copies.binary_search(&place).is_ok());
            Ok(record)
        })
    }

    /// Removes a memory, its copies in that file, its vector, and any draft that holds them.
    pub fn delete(&self, id: &str, scope: Option<Scope>) -> Result<Item> {
        self.edit(id, scope, |records, at, copies| {
            let record = records[at].clone();
            remove(records, |place| copies.binary_search(&place).is_ok());
            Ok(record)
        })
    }

    /// A note's text, by one of its own names or by the file that a search cited.
    pub fn get(&self, note: Result<Note, &str>) -> Result<Page> {
        self.audience.require_local("the notes are")?;
        self.workspace().read(note)
    }

    /// Adds a paragraph to a note, and returns the note's file.
    pub fn append(&self, note: Note, text: &str) -> Result<String> {
        let text = checked(text)?;
        self.workspace().rewrite(note, |old| match old.trim_end() {
            "" => format!("{text}\n"),
            old => format!("{old}\n\n{text}\n"),
        })?;
        Ok(note.file())
    }

    /// Replaces a note, and returns its file. Nothing of the old text remains.
    pub fn replace(&self, note: Note, text: &str) -> Result<String> {
        self.audience.require_local("the notes are")?;
        let old = self.workspace().rewrite(note, |_| format!("{}\n", text.trim_end()))?;
        index::forget(self.settings.env(), &crate::passages::split(&note.file(), &old))?;
        Ok(note.file())
    }

    /// `edit` is given the place of the memory, and the places of all with its text that the audience may see.
    fn edit(
        &self,
        id: &str,
        scope: Option<Scope>,
        edit: impl FnOnce(&mut Vec<Record>, usize, &[usize]) -> Result<Record>,
    ) -> Result<Item> {
        let memory_file = self.file_holding(id, scope)?;
        let (mut old, mut new) = <(Record, Record)>::default();
        let is_seen = |record: &Record| self.audience.may_see(&memory_file.to_item(id.into(), record.clone()));
        memory_file.change(|records| {
            let ids = memory_file::ids(records);
            let at = ids.iter().position(|known| known == id).ok_or_else(|| missing(id, &ids))?;
            old = records[at].clone();
            if !is_seen(&old) {
                self.audience.require_local("that memory is")?;
            }
            memory_file::pin(records, &ids);
            let is_copy = |record: &Record| record.content.trim() == old.content.trim() && is_seen(record);
            let copies: Vec<_> = (0..records.len()).filter(|place| is_copy(&records[*place])).collect();
            new = edit(records, at, &copies)?;
            Ok(true)
        })?;
        index::forget(self.settings.env(), &[memory_file.to_item(id.into(), old)])?;
        Ok(memory_file.to_item(id.into(), new))
    }

    fn file_holding(&self, id: &str, scope: Option<Scope>) -> Result<MemoryFile> {
        let (mut holders, mut known) = (Vec::new(), Vec::new());
        for memory_file in self.memory_files(scope) {
            let mut ids = memory_file::ids(&memory_file.records()?);
            holders.extend(ids.iter().any(|known| known == id).then_some(memory_file));
            known.append(&mut ids);
        }
        if holders.len() > 1 {
            let both = format!("a personal and a general memory both have the id {id:?}");
            return Err(Kind::NotFound.error(both).hint("add --type personal or --type general"));
        }
        holders.pop().ok_or_else(|| missing(id, &known))
    }

    pub(crate) fn memory_file(&self, scope: Scope) -> MemoryFile {
        MemoryFile::new(self.settings.env(), scope, &self.character)
    }

    pub(crate) fn memory_files(&self, only: Option<Scope>) -> impl Iterator<Item = MemoryFile> {
        let scopes = [Scope::Personal, Scope::General].into_iter();
        scopes.filter(move |scope| only.is_none_or(|only| only == *scope)).map(|scope| self.memory_file(scope))
    }

    pub(crate) fn workspace(&self) -> Workspace {
        Workspace::new(self.settings.env(), &self.config)
    }
}

fn remove(records: &mut Vec<Record>, is_gone: impl Fn(usize) -> bool) {
    let mut places = 0..;
    records.retain(|_| !places.next().is_some_and(&is_gone));
}

fn missing(id: &str, known: &[String]) -> Error {
    let is_passage = id.to_lowercase().contains(".md:");
    Kind::NotFound
        .error(format!("there is no memory {id:?}"))
        .candidates(closest(id, known.iter().map(String::as_str)))
        .hint(if is_passage {
            "a passage goes by editing its file: memory-ctl write --help"
        } else {
            "memory-ctl list"
        })
}
