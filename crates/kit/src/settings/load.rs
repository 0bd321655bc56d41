//! Finding the settings files, and reading tables from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::schema::{self, Setting, SettingsTable, TableSchema};
use crate::env::Env;
use crate::{Error, Kind, Result, store};

/// Our settings file, under the home folder.
pub const OWN_FILE: &str = ".config/homeai/config.toml";
/// moltbot-ha's settings file, under the home folder.
pub const MOLTBOT_FILE: &str = ".config/moltbot-ha/config.toml";

const SIZE_LIMIT: u64 = 1 << 20;

/// The environment and the settings files.
#[derive(Clone)]
pub struct Settings {
    env: Env,
    /// Every settings file that exists; the first is in force.
    files: Vec<SettingsFile>,
}

/// One settings file.
#[derive(Clone)]
pub struct SettingsFile {
    path: PathBuf,
    root: Table,
}

impl Settings {
    /// Reads every settings file that exists. Any fault in one is an error: there is no falling back.
    pub fn load(env: Env) -> Result<Self> {
        let mut files = Vec::new();
        if let Some(named) = env.var("HA_CTL_CONFIG").map(|path| env.expand(path)) {
            files.push(SettingsFile::read(&named)?.ok_or_else(|| {
                Kind::Usage
                    .error(format!("HA_CTL_CONFIG names {}, which does not exist", named.display()))
                    .hint("create that file, or unset HA_CTL_CONFIG")
            })?);
        }
        for place in [OWN_FILE, MOLTBOT_FILE] {
            files.extend(SettingsFile::read(&env.home().join(place))?);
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
    pub fn files(&self) -> &[SettingsFile] {
        &self.files
    }

    /// A table of the file in force, with its environment variables applied and defaults for the missing keys.
    pub fn get<T: SettingsTable>(&self) -> Result<T> {
        let file = self.files.first();
        let mut value = file.and_then(|file| file.value(&T::SCHEMA)).unwrap_or_else(|| Table::new().into());
        if let Value::Table(table) = &mut value {
            for setting in T::SCHEMA.settings.iter().filter(|setting| !setting.variables.is_empty()) {
                // A value of the wrong type stays, so that it is reported even while a variable overrides it.
                if table.get(setting.key).is_none_or(Value::is_str) {
                    table.remove(setting.key);
                    table.extend(self.text(setting).map(|text| (setting.key.to_owned(), text.into())));
                }
            }
        }
        let path = file.map_or(Path::new("the environment"), SettingsFile::path);
        value.try_into().map_err(|error| invalid_table(path, &T::SCHEMA, &error))
    }

    /// The value of a text setting: that of its first variable that is set, else the file's. Blank text is no value.
    pub fn text(&self, setting: &Setting) -> Option<&str> {
        if let Some((_, value)) = self.variable(setting) {
            return Some(value);
        }
        self.in_file(setting)?.as_str().filter(|text| !text.trim().is_empty())
    }

    /// The name and the value of the variable that overrides a setting, if one does.
    pub fn variable(&self, setting: &Setting) -> Option<(&'static str, &str)> {
        setting.variables.iter().find_map(|name| Some((*name, self.env.var(name)?)))
    }

    /// Whether the file in force has this key of this table.
    pub fn is_in_file(&self, table: &str, key: &str) -> bool {
        self.files.first().is_some_and(|file| file.root.get(table).is_some_and(|table| table.get(key).is_some()))
    }

    fn in_file(&self, setting: &Setting) -> Option<&Value> {
        self.files.first()?.root.get(setting.table)?.get(setting.key)
    }

    /// Checks the keys and the types in every table of the file in force. A command checks only the tables that it reads.
    pub fn validate(&self) -> Result<()> {
        let Some(file) = self.files.first() else { return Ok(()) };
        for table in schema::tables() {
            if let Some(value) = file.value(table) {
                (table.validate)(table, value).map_err(|error| invalid_table(&file.path, table, &error))?;
            }
        }
        Ok(())
    }
}

impl SettingsFile {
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
        check_top_level(path, &root)?;
        Ok(Some(Self { path: path.to_owned(), root }))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Each pair of a top-level table and one of `keys` that has a value in it, at any depth.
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
        let mut found = Vec::new();
        for (name, table) in &self.root {
            found.extend(keys.iter().filter(|key| holds(table, key)).map(|key| (name.as_str(), *key)));
        }
        found
    }

    /// Whether the file holds a token or a key.
    pub fn has_secret(&self) -> bool {
        let keys: Vec<_> = schema::all().filter(|setting| setting.is_secret).map(|setting| setting.key).collect();
        !self.tables_with(&keys).is_empty()
    }

    /// A table of this file alone, without environment variables.
    pub fn get<T: SettingsTable>(&self) -> Result<T> {
        self.read_as(&T::SCHEMA)
    }

    /// The tables of this file that are declared as `PARENT.NAME`, by their names.
    pub fn get_named<T: SettingsTable>(&self) -> Result<BTreeMap<String, T>> {
        self.read_as(&T::SCHEMA)
    }

    fn read_as<T: DeserializeOwned + Default>(&self, table: &TableSchema) -> Result<T> {
        match self.value(table) {
            Some(value) => value.try_into().map_err(|error| invalid_table(&self.path, table, &error)),
            None => Ok(T::default()),
        }
    }

    /// What the file has in the place of a declared table.
    fn value(&self, table: &TableSchema) -> Option<Value> {
        if table.name.is_empty() {
            let mut keys = self.root.clone();
            keys.retain(|_, value| !value.is_table());
            return Some(keys.into());
        }
        let mut names = table.path().split('.');
        let outermost = self.root.get(names.next()?)?;
        names.try_fold(outermost, |value, name| value.get(name)).cloned()
    }
}

/// Refuses a table or a top-level key that nothing declares. A misspelt `[safety]` must not pass unnoticed.
fn check_top_level(path: &Path, root: &Table) -> Result<()> {
    let (mut tables, mut keys) = (Vec::new(), Vec::new());
    for table in schema::tables() {
        match table.name {
            "" => keys.extend(table.settings.iter().map(|setting| setting.key)),
            name => tables.extend(name.split('.').next()),
        }
    }
    tables.dedup();
    for (name, value) in root {
        let (known, what) = if value.is_table() { (&tables, "table") } else { (&keys, "top-level key") };
        if !known.contains(&name.as_str()) {
            return Err(fault(path, format!("unknown {what} `{name}`; the known ones are {}", known.join(", "))));
        }
    }
    Ok(())
}

fn invalid_table(path: &Path, table: &TableSchema, error: &toml::de::Error) -> Error {
    let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    match table.path() {
        "" => fault(path, cause),
        name => fault(path, format_args!("[{name}]: {cause}")),
    }
}

/// The text of a settings file as a document that can be changed without losing comments; empty if there is no file.
pub fn document(path: &Path) -> Result<toml_edit::DocumentMut> {
    let text = store::read_text(path, SIZE_LIMIT)?.unwrap_or_default();
    text.parse().map_err(|error: toml_edit::TomlError| fault(path, error.message()))
}

fn fault(path: &Path, problem: impl std::fmt::Display) -> Error {
    Kind::Usage
        .error(format!("{}: {problem}", path.display()))
        .hint("correct the settings file; nothing runs without it")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secret::Secret;

    crate::settings_table! {
        /// The top of the file.
        struct TopLevel in "" {
            /// A zone.
            timezone: String,
        }
    }

    crate::settings_table! {
        /// A printer.
        struct Printer in "printer" {
            /// Its token.
            #[variables("PRINTER_TOKEN", "OLD_PRINTER_TOKEN")]
            token: Option<Secret>,
            /// How many copies it prints.
            copies: u8 = 1,
        }
    }

    crate::settings_table! {
        /// One of many trays.
        struct Tray in "trays.NAME" {
            /// How many sheets it holds.
            sheets: u16,
        }
    }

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
        let zone = |files, named| load(files, named).unwrap().get::<TopLevel>().unwrap().timezone;
        assert_eq!(zone(&files, Some("~/n.toml")), "a");
        assert_eq!(zone(&files, None), "b");
        assert_eq!(zone(&files[2..], None), "c");
    }

    #[test]
    fn a_variable_overrides_the_file_and_the_file_overrides_the_default() {
        let token = |text, variables: &[(&str, &str)]| {
            let mut settings = load(&[(OWN_FILE, text)], None).unwrap();
            settings.env = variables.iter().fold(settings.env, |env, (name, value)| env.with(name, value));
            settings.get::<Printer>().map(|printer| printer.token.map(|token| token.expose().to_owned()))
        };
        let both = [("OLD_PRINTER_TOKEN", "old"), ("PRINTER_TOKEN", "new")];
        assert_eq!(token("printer.token = 'file'", &[]).unwrap().unwrap(), "file");
        assert_eq!(token("printer.token = 'file'", &both[..1]).unwrap().unwrap(), "old");
        assert_eq!(token("", &both).unwrap().unwrap(), "new");
        assert_eq!(token("printer.token = ' '", &[]).unwrap(), None);
        assert!(token("printer.token = 5", &both).is_err());

        let copies = |text| load(&[(OWN_FILE, text)], None).unwrap().get::<Printer>().unwrap().copies;
        assert_eq!((copies(""), copies("printer.copies = 3")), (1, 3));
    }

    #[test]
    fn validation_and_the_search_for_secrets_follow_the_declarations() {
        let of = |text| load(&[(OWN_FILE, text)], None).unwrap();
        assert!(of("timezone = 'a'\ntrays.upper.sheets = 50").validate().is_ok());
        assert!(of("trays.upper.shets = 50").validate().is_err());
        assert!(of("printer.copis = 2").validate().is_err());
        assert_eq!(of("trays.upper.sheets = 50").files[0].get_named::<Tray>().unwrap()["upper"].sheets, 50);
        assert!(of("printer.token = 'a'").files[0].has_secret());
        assert!(!of("printer.copies = 2").files[0].has_secret());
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
