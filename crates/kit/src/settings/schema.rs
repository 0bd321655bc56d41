//! What the declarations of all crates say about their settings.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use toml::Value;

/// A struct that [`settings_table!`](crate::settings_table) has declared.
pub trait SettingsTable: DeserializeOwned + Default {
    /// Its name and its keys.
    const SCHEMA: TableSchema;
}

/// The declaration of one table.
pub struct TableSchema {
    /// Its dotted name. The name is empty for the top of the file, and ends in `.NAME` if the user chooses that part.
    pub name: &'static str,
    /// What it configures, in Markdown.
    pub description: &'static str,
    /// Its keys.
    pub settings: &'static [Setting],
    /// Checks the value that a file has at [`path`](Self::path).
    pub(super) validate: fn(&Self, Value) -> Result<(), toml::de::Error>,
}

/// The declaration of one key.
pub struct Setting {
    /// The name of its table.
    pub table: &'static str,
    /// Its name in that table.
    pub key: &'static str,
    /// What it does, in Markdown.
    pub description: &'static str,
    /// The environment variables that override it. The first one that is set wins.
    pub variables: &'static [&'static str],
    /// The tools that need those variables when the daemon runs them as a job.
    pub read_by: &'static [&'static str],
    /// Whether its value must never be shown.
    pub is_secret: bool,
    /// Gives its type, in words.
    pub type_name: fn() -> String,
    /// Gives its default as TOML, if it has one.
    pub default: fn() -> Option<String>,
}

inventory::collect!(TableSchema);

/// Every table that a crate of this program declares, sorted by name.
pub fn tables() -> Vec<&'static TableSchema> {
    let mut tables: Vec<_> = inventory::iter::<TableSchema>.into_iter().collect();
    tables.sort_by_key(|table| table.name);
    tables
}

/// Every key of every table.
pub fn all() -> impl DoubleEndedIterator<Item = &'static Setting> {
    tables().into_iter().flat_map(|table| table.settings)
}

impl TableSchema {
    #[doc(hidden)]
    pub const fn new<T: SettingsTable>(
        name: &'static str,
        description: &'static str,
        settings: &'static [Setting],
    ) -> Self {
        Self { name, description, settings, validate: Self::validate_as::<T> }
    }

    /// The declaration of `key`. Use it in a constant, where a misspelt key fails the build.
    pub const fn setting(&self, key: &str) -> &'static Setting {
        let mut index = 0;
        while !self.settings[index].key.eq_ignore_ascii_case(key) {
            index += 1;
            assert!(index < self.settings.len(), "the table has no such key");
        }
        &self.settings[index]
    }

    /// The name without the part that the user chooses.
    pub(super) fn path(&self) -> &'static str {
        self.name.trim_end_matches(".NAME")
    }

    fn validate_as<T: SettingsTable>(&self, value: Value) -> Result<(), toml::de::Error> {
        if self.path() == self.name {
            value.try_into::<T>().map(drop)
        } else {
            value.try_into::<BTreeMap<String, T>>().map(drop)
        }
    }
}

impl Setting {
    /// Tells a user how to set it.
    pub fn hint(&self) -> String {
        let in_file = format!("`{}` under [{}] in the settings file", self.key, self.table);
        match self.variables.first() {
            Some(variable) => format!("set {variable}, or {in_file}"),
            None => format!("set {in_file}"),
        }
    }
}
