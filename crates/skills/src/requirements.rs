//! What a skill or a hook requires of the machine.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kit::env::Env;
use rustix::fs::{Access, access};

/// The requirements in a manifest.
#[derive(Debug, Clone, Default)]
pub(crate) struct Requirements {
    pub programs: Vec<String>,
    pub any_program: Vec<String>,
    pub variables: Vec<String>,
    pub systems: Vec<String>,
}

/// Finds programs as a shell would. Many skills ask for the same few, so it remembers the answers.
#[derive(Default)]
pub(crate) struct ProgramFinder(RefCell<HashMap<(String, String), bool>>);

impl ProgramFinder {
    pub fn has(&self, env: &Env, program: &str) -> bool {
        let path = env.var("PATH").unwrap_or("/usr/bin:/bin");
        let is_there = |folder: PathBuf| is_executable(&folder.join(program));
        let mut known = self.0.borrow_mut();
        *known.entry((path.into(), program.into())).or_insert_with(|| std::env::split_paths(path).any(is_there))
    }
}

pub(crate) fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok() && path.is_file()
}

impl Requirements {
    /// Each requirement that is not met, in a word or a few.
    pub fn unmet(&self, env: &Env, finder: &ProgramFinder) -> Vec<String> {
        let mut unmet: Vec<_> = self.programs.iter().filter(|name| !finder.has(env, name)).cloned().collect();
        if !self.any_program.is_empty() && !self.any_program.iter().any(|name| finder.has(env, name)) {
            unmet.push(self.any_program.join(" or "));
        }
        unmet.extend(self.variables.iter().filter(|name| env.var(name).is_none()).map(|name| format!("${name}")));
        let is_ours = |system: &String| system.replace("darwin", "macos").eq_ignore_ascii_case(std::env::consts::OS);
        if !self.systems.is_empty() && !self.systems.iter().any(is_ours) {
            unmet.push(format!("the system {}", self.systems.join(" or ")));
        }
        unmet
    }
}
