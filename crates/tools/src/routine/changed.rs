//! The result of saving or deleting a routine.

use std::path::PathBuf;

use output::{Report, View};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Changed {
    pub name: String,
    pub file: PathBuf,
    #[serde(skip)]
    pub done: String,
}

impl Report for Changed {
    fn view(&self) -> View {
        View::Text(self.done.clone())
    }
}
