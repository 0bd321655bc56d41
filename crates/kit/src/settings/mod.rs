//! Settings: finding the files, and reading the tables that [`settings_table!`](crate::settings_table) declares.

mod declare;
mod load;
mod schema;
mod value;

#[doc(hidden)]
pub use inventory;
pub use load::{MOLTBOT_FILE, OWN_FILE, Settings, SettingsFile, document};
pub use schema::{Setting, SettingsTable, TableSchema, all, tables};
pub use value::SettingValue;
