//! The agents' keys: `keys.json` in the data folder, which holds only their hashes.
//!
//! The file is read for each request, so a key takes effect and ends with no restart.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::env::Env;
use crate::secret::Secret;
use crate::{Kind, Result, store};

const LONGEST_NAME: usize = 32;

/// The keys of a data folder.
pub struct KeyStore(PathBuf);

/// What is stored of a key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredKey {
    /// Its name, which is also its agent's name.
    pub name: String,
    /// When it was made.
    #[serde(serialize_with = "crate::text::rfc3339")]
    pub created: DateTime<Utc>,
    sha256: String,
}

/// Reads a key's name. It is shown on the owner's phone, so it is one short word.
pub fn parse_name(text: &str) -> Result<String, String> {
    let name = text.trim().to_lowercase();
    let is_word = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !is_word || name.len() > LONGEST_NAME {
        return Err(format!("a name is up to {LONGEST_NAME} letters, digits, hyphens and underscores"));
    }
    if name == "homeai" {
        return Err("this key's notifications could pass for homeai's own".into());
    }
    Ok(name)
}

impl KeyStore {
    /// The keys of the current data folder.
    pub fn of(env: &Env) -> Self {
        Self(env.data_dir().join("keys.json"))
    }

    /// Every key, the oldest first.
    pub fn list(&self) -> Result<Vec<StoredKey>> {
        Ok(store::read(&self.0)?.unwrap_or_default())
    }

    /// Whether there may be a key. A file that cannot be read counts as holding one.
    pub fn has_any(&self) -> bool {
        self.list().map_or(true, |keys| !keys.is_empty())
    }

    /// Whether a key has this name.
    pub fn has(&self, name: &str) -> Result<bool> {
        Ok(self.list()?.iter().any(|key| key.name == name))
    }

    /// The name of `key`; `None` if it is none of ours.
    pub fn name_of(&self, key: &Secret) -> Result<Option<String>> {
        Ok(self.list()?.into_iter().find(|stored| key.has_digest(&stored.sha256)).map(|stored| stored.name))
    }

    /// Stores the hash of a new key.
    pub fn add(&self, name: &str, key: &Secret, now: DateTime<Utc>) -> Result<()> {
        store::update(&self.0, |keys: &mut Vec<StoredKey>| {
            if keys.iter().any(|key| key.name == name) {
                let hint = format!("to replace it, first run: homeai key remove {name}");
                return Err(Kind::Usage.error(format!("there is a key called {name} already")).hint(hint));
            }
            keys.push(StoredKey { name: name.to_owned(), created: now, sha256: key.digest() });
            Ok(())
        })
    }

    /// Ends a key.
    pub fn remove(&self, name: &str) -> Result<()> {
        store::update(&self.0, |keys: &mut Vec<StoredKey>| {
            let Some(at) = keys.iter().position(|key| key.name == name) else {
                let error = Kind::NotFound.error(format!("there is no key called {name}")).hint("homeai key list");
                return Err(error.candidates(keys.iter().take(12).map(|key| &key.name)));
            };
            keys.remove(at);
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_known_by_its_hash_until_it_is_removed() {
        let home = tempfile::tempdir().unwrap();
        let (keys, key) = (KeyStore::of(&Env::at(home.path())), Secret::random(20).unwrap());
        keys.add("kids", &key, DateTime::UNIX_EPOCH).unwrap();
        assert!(!std::fs::read_to_string(&keys.0).unwrap().contains(key.expose()));
        assert_eq!(keys.name_of(&key), Ok(Some("kids".into())));
        assert_eq!(keys.name_of(&Secret::new(&key.digest())), Ok(None));
        assert_eq!(keys.add("kids", &key, DateTime::UNIX_EPOCH).unwrap_err().kind, Kind::Usage);
        keys.remove("kids").unwrap();
        assert_eq!((keys.name_of(&key), keys.has_any()), (Ok(None), false));
    }

    #[test]
    fn a_name_is_one_short_word() {
        assert_eq!(parse_name(" Kids-2 ").as_deref(), Ok("kids-2"));
        for name in ["", "a b", "a,b", "../x", "-x", "HomeAI", "k\u{456}ds", &"x".repeat(33)] {
            assert!(parse_name(name).is_err(), "{name}");
        }
    }
}
