//! The files and settings that a connected runtime has.

use std::path::PathBuf;

use super::document::Setting;

/// What every model can read.
pub const THE_HOUSE: &str =
    "All that the tools print: the house's states, history, cameras, calendar and lists, and the home lab.";

/// What homeai adds to a runtime. The default is empty, and describes a runtime that is disconnected.
#[derive(Default)]
pub struct Wanted {
    pub files: Vec<(PathBuf, &'static str)>,
    pub settings: Vec<Setting>,
    pub can_read: Vec<&'static str>,
    pub notes: Vec<String>,
}
