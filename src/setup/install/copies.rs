//! Telling a build of homeai from other programs. After `cargo install`, one build is in two places.

use std::fs;
use std::path::{Path, PathBuf};

use crate::setup::search_path::is_same_file;

/// The files that are known to hold one build. Each is read once, however many names it has.
pub struct Copies(Vec<PathBuf>);

impl Copies {
    pub fn of(binary: PathBuf) -> Self {
        Self(vec![binary])
    }

    /// Whether `program` is that build too.
    pub fn include(&mut self, program: &Path) -> bool {
        if self.0.iter().any(|known| is_same_file(known, program)) {
            return true;
        }
        let is_copy = fs::read(program).is_ok_and(|bytes| fs::read(&self.0[0]).is_ok_and(|ours| ours == bytes));
        self.0.extend(is_copy.then(|| program.to_owned()));
        is_copy
    }
}
