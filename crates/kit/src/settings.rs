//! The settings file. This module finds it and checks its outline; each tool reads its own table.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::env::Env;
use crate::secret::Secret;
use crate::{Error, Kind, Result, store};

/// Our settings file, under the home folder.
pub const OWN_FILE: &str = ".config/homeai/config.toml";
/// moltbot-ha's settings file, under the home folder.
pub const MOLTBOT_FILE: &str = ".config/moltbot-ha/config.toml";

/// Everything that may stand at the top of the file. A misspelt `[safety]` must not pass unnoticed.
const TABLES: &[&str] = &[
    "server",
    "safety",
    "logging",
    "speech",
    "calendar",
    "memory",
    "models",
    "monitor",
    "ollama",
    "n8n",
    "gitea",
    "gaze",
    "vtube",
    "policy",
    "mcp",
    "skills",
    "hooks",
    "agent",
    "anthropic",
    "openai",
    "bridge",
    "slack",
    "daemon",
];
const KEYS: &[&str] = &["timezone"];

const SIZE_LIMIT: u64 = 1 << 20;

/// The environment and the settings files.
#[derive(Clone)]
pub struct Settings {
    env: Env,
    /// Every settings file that exists; the first is in force.
    files: Vec<File>,
}

/// One settings file.
#[derive(Clone)]
pub struct File {
    path: PathBuf,
    root: Table,
}

impl Settings {
    /// Reads every settings file that exists. Any fault in one is an error: there is no falling back.
    pub fn load(env: Env) -> Result<Self> {
        let mut files = Vec::new();
        if let Some(named) = env.var("HA_CTL_CONFIG").map(|path| env.expand(path)) {
            files.push(File::read(&named)?.ok_or_else(|| {
                Kind::Usage
                    .error(format!("HA_CTL_CONFIG names {}, which does not exist", named.display()))
                    .hint("create that file, or unset HA_CTL_CONFIG")
            })?);
        }
        for place in [OWN_FILE, MOLTBOT_FILE] {
            files.extend(File::read(&env.home().join(place))?);
        }
        Ok(Self { env, files })
    }

    /// The environment.
    pub fn env(&self) -> &Env {
        &self.env
    }

    /// The same settings for another caller.
    #[must_use]
    pub fn for_caller(&self, caller: access::Caller) -> Self {
        Self { env: self.env.for_caller(caller), files: self.files.clone() }
    }

    /// Every settings file that exists, the one in force first.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// A table or top-level key of the file in force, or its default.
    pub fn get<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        self.files.first().map_or_else(|| Ok(T::default()), |file| file.get(name))
    }

    /// A text setting: the first of the variables that is set, else the file's value.
    pub fn text(&self, variables: &[&str], in_file: Option<String>) -> Option<String> {
        let set = variables.iter().find_map(|name| self.env.var(name)).map(str::to_owned);
        set.or(in_file.filter(|text| !text.trim().is_empty()))
    }

    /// A token or key: the first of the variables that is set, else the file's value.
    pub fn secret(&self, variables: &[&str], in_file: Option<Secret>) -> Option<Secret> {
        self.text(variables, in_file.map(|secret| secret.expose().to_owned())).as_deref().map(Secret::new)
    }
}

impl File {
    fn read(path: &Path) -> Result<Option<Self>> {
        let text = store::read_text(path, SIZE_LIMIT).map_err(|error| Error { kind: Kind::Usage, ..error })?;
        let Some(text) = text else {
            return if path.is_symlink() {
                Err(fault(path, "it is a link to a file that is missing"))
            } else {
                Ok(None)
            };
        };
        // The parser's own report quotes the line, which may hold the token.
        let root: Table = text.parse().map_err(|error: toml::de::Error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = before.filter(|byte| *byte == b'\n').count() + 1;
            fault(path, format_args!("line {line}: {}", error.message()))
        })?;
        for (name, value) in &root {
            let (known, what) = if value.is_table() { (TABLES, "table") } else { (KEYS, "top-level key") };
            if !known.contains(&name.as_str()) {
                let problem = format!("unknown {what} `{name}`; the known ones are {}", known.join(", "));
                return Err(fault(path, problem));
            }
        }
        Ok(Some(Self { path: path.to_owned(), root }))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The top-level tables that hold one of `keys` with a value, at any depth, each with that key.
    pub fn tables_with<'k>(&self, keys: &[&'k str]) -> Vec<(&str, &'k str)> {
        fn holds(value: &Value, key: &str) -> bool {
            match value {
                Value::Table(table) => {
                    table.iter().any(|(name, inner)| name == key && inner.as_str() != Some("") || holds(inner, key))
                }
                Value::Array(items) => items.iter().any(|item| holds(item, key)),
                _ => false,
            }
        }
        let found = |(name, table)| Some((String::as_str(name), *keys.iter().find(|key| holds(table, key))?));
        self.root.iter().filter_map(found).collect()
    }

    /// A table or top-level key of this file, or its default.
    pub fn get<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let value = self.root.get(name).cloned().map(Value::try_into).transpose();
        value.map(Option::unwrap_or_default).map_err(|error| {
            let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            fault(&self.path, format_args!("[{name}]: {cause}"))
        })
    }
}

/// The text of a settings file as a document that can be changed without losing comments; empty if there is no file.
pub fn document(path: &Path) -> Result<toml_edit::DocumentMut> {
    let text = store::read_text(path, SIZE_LIMIT)?.unwrap_or_default();
    text.parse().map_err(|error: toml_edit::TomlError| fault(path, error.message()))
}

fn fault(path: &Path, problem: impl std::fmt::Display) -> Error {
    Kind::Usage.error(format!("{}: {problem}", path.display())).hint("mend the settings file; nothing runs without it")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(files: &[(&str, &str)], named: Option<&str>) -> Result<Settings> {
        let home = tempfile::tempdir().unwrap();
        for (place, text) in files {
            store::replace(&home.path().join(place), text.as_bytes()).unwrap();
        }
        Settings::load(Env::at(home.path()).with("HA_CTL_CONFIG", named.unwrap_or_default()))
    }

    #[test]
    fn the_first_file_that_exists_is_in_force() {
        let files = [("n.toml", "timezone = 'a'"), (OWN_FILE, "timezone = 'b'"), (MOLTBOT_FILE, "timezone = 'c'")];
        let zone = |files, named| load(files, named).unwrap().get::<String>("timezone").unwrap();
        assert_eq!(zone(&files, Some("~/n.toml")), "a");
        assert_eq!(zone(&files, None), "b");
        assert_eq!(zone(&files[2..], None), "c");
    }

    #[test]
    fn a_faulty_file_is_an_error_even_when_it_is_not_in_force() {
        for (text, cause) in [
            ("[saftey]\nlevel = 3", "unknown table `saftey`"),
            ("blocked_entities = []", "unknown top-level key `blocked_entities`"),
            ("[server]\ntoken = s3cret", "line 2"),
        ] {
            let error = load(&[(OWN_FILE, ""), (MOLTBOT_FILE, text)], None).err().unwrap();
            assert!(error.message.contains(cause) && !error.message.contains("s3cret"), "{error}");
            assert_eq!(error.kind, Kind::Usage);
        }
        assert!(load(&[(OWN_FILE, "")], Some("~/gone.toml")).is_err());
    }
}
