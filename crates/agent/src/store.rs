//! The folder `conversations/`.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use kit::env::Env;
use kit::{Error, Kind, Result, store};

use crate::{Conversation, DeletedText, Message};

const LONGEST_ID: usize = 200;

/// The name of a conversation, and of its file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Id {
    name: String,
}

impl Id {
    /// The conversation of `agent-ctl chat`.
    pub const MAIN: &str = "main";

    /// A name that no conversation has.
    pub fn fresh(env: &Env) -> Result<Self> {
        let name = format!("{}-{}", env.now().format("%Y%m%d"), &crate::util::random_hex()?[..8]);
        Ok(Self { name })
    }

    /// The conversation that a channel keeps for `key`, which may be any text.
    pub fn of(channel: &str, key: &str) -> Result<Self> {
        let escape = |byte: u8| match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' => char::from(byte).to_string(),
            _ => format!("_{byte:02x}"),
        };
        let key: String = key.bytes().map(escape).collect();
        if key.is_empty() { channel.parse() } else { format!("{channel}-{key}").parse() }
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim();
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && !name.starts_with('.');
        if !is_plain || !(1..=LONGEST_ID).contains(&name.len()) {
            let rule = format!("a conversation's name is up to {LONGEST_ID} letters, digits, dots and hyphens");
            return Err(Kind::Usage.error(rule));
        }
        Ok(Self { name: name.into() })
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The stored conversations.
#[derive(Clone)]
pub struct ConversationStore {
    folder: PathBuf,
    /// Holds a file for each deleted text that is still to be erased from a conversation with a turn under way.
    erasures: PathBuf,
    env: Env,
}

/// A conversation that nobody else changes meanwhile.
pub(crate) struct LockedConversation {
    pub conversation: Conversation,
    store: ConversationStore,
    id: Id,
    lock: Option<File>,
}

impl ConversationStore {
    /// The conversations in the environment's data folder.
    pub fn new(env: &Env) -> Self {
        let data = env.data_dir();
        Self { folder: data.join("conversations"), erasures: data.join(".erasing"), env: env.clone() }
    }

    fn path(&self, id: &Id) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    /// The names of all conversations.
    pub fn ids(&self) -> Result<Vec<Id>> {
        let id = |path: &PathBuf| path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok();
        Ok(store::list(&self.folder)?.iter().filter_map(id).collect())
    }

    /// A conversation, if there is one of that name.
    pub fn read(&self, id: &Id) -> Result<Option<Conversation>> {
        let erasures = self.erasures_for(id)?;
        let Some(mut conversation) = store::read::<Conversation>(&self.path(id))? else { return Ok(None) };
        conversation.id = id.to_string();
        for (_, text) in erasures {
            text.erase_from(&mut conversation);
        }
        Ok(Some(conversation))
    }

    /// Erases deleted texts from a conversation. If a turn is under way there, they are erased when it ends, because
    /// that turn may be the very one that deletes them.
    pub fn erase(&self, id: &Id, texts: &[DeletedText]) -> Result<()> {
        if let Some(_lock) = store::try_lock(&self.path(id))? {
            return self.erase_locked(id, texts);
        }
        for text in texts {
            store::write(&self.erasures.join(format!("{id}.{}", crate::util::random_hex()?)), text)?;
        }
        // The turn may have ended in the meantime.
        self.finish_erasures(id)
    }

    fn erase_locked(&self, id: &Id, texts: &[DeletedText]) -> Result<()> {
        let Some(mut conversation) = store::read::<Conversation>(&self.path(id))? else { return Ok(()) };
        let mut is_changed = false;
        for text in texts {
            is_changed |= text.erase_from(&mut conversation);
        }
        if is_changed { store::write(&self.path(id), &conversation) } else { Ok(()) }
    }

    /// The texts that are waiting to be erased from a conversation, each with its file.
    fn erasures_for(&self, id: &Id) -> Result<Vec<(PathBuf, DeletedText)>> {
        let mut erasures = Vec::new();
        for path in store::list(&self.erasures)? {
            if path.file_stem().is_some_and(|stem| *stem == *id.name) {
                erasures.extend(store::read(&path)?.map(|text| (path, text)));
            }
        }
        Ok(erasures)
    }

    /// Erases the texts that are waiting, unless a turn is under way.
    fn finish_erasures(&self, id: &Id) -> Result<()> {
        let (paths, texts): (Vec<_>, Vec<_>) = self.erasures_for(id)?.into_iter().unzip();
        if !texts.is_empty()
            && let Some(_lock) = store::try_lock(&self.path(id))?
        {
            self.erase_locked(id, &texts)?;
            paths.iter().try_for_each(|path| store::remove(path))?;
        }
        Ok(())
    }

    /// A conversation that has to exist.
    pub fn find(&self, id: &Id) -> Result<Conversation> {
        self.read(id)?.ok_or_else(|| self.missing(id))
    }

    /// Deletes conversations, each once no turn is under way in it. If one is not there, none is deleted.
    pub fn delete(&self, ids: &[Id]) -> Result<()> {
        ids.iter().find(|id| !self.path(id).exists()).map_or(Ok(()), |id| Err(self.missing(id)))?;
        ids.iter().try_for_each(|id| store::remove(&self.path(id)))
    }

    /// Deletes a conversation if nothing has been said in it since `time`, nor is being said. Returns whether it did.
    pub fn delete_if_older(&self, id: &Id, time: DateTime<Utc>) -> Result<bool> {
        let mut open = self.clone().open(id)?;
        let is_older = open.conversation.updated_at.is_some_and(|last| last < time);
        if is_older {
            open.empty()?;
        }
        Ok(is_older)
    }

    fn missing(&self, id: &Id) -> Error {
        let known = self.ids().unwrap_or_default();
        Kind::NotFound
            .error(format!("there is no conversation {id}"))
            .candidates(language::names::closest(&id.name, known.iter().map(|known| known.name.as_str())))
            .hint("agent-ctl list")
    }

    /// Waits for any turn that is under way in a conversation, and opens it.
    pub(crate) fn open(self, id: &Id) -> Result<LockedConversation> {
        let lock = Some(store::lock(&self.path(id))?);
        Ok(LockedConversation { conversation: self.read(id)?.unwrap_or_default(), store: self, id: id.clone(), lock })
    }

    fn write(&self, id: &Id, conversation: &mut Conversation) -> Result<()> {
        conversation.id = id.to_string();
        conversation.touch(self.env.now());
        store::write(&self.path(id), conversation)
    }
}

impl LockedConversation {
    /// Stores the conversation, followed by the messages of a turn that is under way.
    pub fn save(&mut self, turn: &[Message]) -> Result<()> {
        let earlier = self.conversation.messages.len();
        self.conversation.messages.extend_from_slice(turn);
        let saved = self.store.write(&self.id, &mut self.conversation);
        self.conversation.messages.truncate(earlier);
        saved
    }

    /// Moves the turns that `is_meant` picks, by their number, to a conversation of their own, and puts `instead`
    /// first. A crash leaves them in both, never in neither.
    pub fn set_aside(&mut self, is_meant: impl Fn(usize) -> bool, instead: Vec<Message>) -> Result<()> {
        let (mut aside, mut staying) = (self.conversation.clone(), instead);
        aside.messages.clear();
        for (number, turn) in self.conversation.turns().enumerate() {
            if is_meant(number) { &mut aside.messages } else { &mut staying }.extend_from_slice(turn);
        }
        if aside.messages.is_empty() {
            return Ok(());
        }
        let stem = &self.id.name[..self.id.name.floor_char_boundary(LONGEST_ID - 20)];
        let id: Id = format!("{stem}.{}", Id::fresh(&self.store.env)?).parse()?;
        aside.id = id.to_string();
        for (_, text) in self.store.erasures_for(&self.id)? {
            text.erase_from(&mut aside);
        }
        store::write(&self.store.path(&id), &aside)?;
        if staying.is_empty() {
            return self.empty();
        }
        self.conversation.messages = staying;
        self.save(&[])
    }

    fn empty(&mut self) -> Result<()> {
        self.conversation = Conversation::default();
        let path = self.store.path(&self.id);
        std::fs::remove_file(&path).map_err(|error| Error::file("remove", &path, error))
    }
}

/// Releases the lock, and erases what was deleted meanwhile. A conversation that has no file leaves no lock file.
impl Drop for LockedConversation {
    fn drop(&mut self) {
        let path = self.store.path(&self.id);
        if let Some(lock) = self.lock.take().filter(|_| matches!(path.try_exists(), Ok(false))) {
            let _ = store::remove_locked(&path, &lock);
        }
        // If this fails, readers still get the conversation without those texts, and the next turn tries again.
        let _ = self.store.finish_erasures(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_name_is_never_a_path() {
        for bad in ["", "../jobs", "a/b", ".hidden", "a b", &"x".repeat(201)] {
            assert!(bad.parse::<Id>().is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_key_has_a_conversation_of_its_own(one in "[./_ 2a0é]{0,4}", other in "[./_ 2a0é]{0,4}") {
            prop_assert_eq!(Id::of("voice", &one).unwrap() == Id::of("voice", &other).unwrap(), one == other);
        }
    }
}
