//! The files in `routines/`.

use std::cell::OnceCell;
use std::fs::File;
use std::path::{Path, PathBuf};

use access::Caller;
use kit::env::Env;
use kit::{Error, Kind, Result, store};
use language::names::{Pick, closest, fold, pick};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The folder for the reports of detached runs.
const RUNS: &str = ".runs";

/// A routine's file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Routine {
    /// Its name as the user wrote it.
    #[serde(default)]
    pub name: String,
    /// What it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The steps as they are stored. See [`Step::read`](crate::Step::read).
    pub steps: Vec<Value>,
    /// The agent that saved it. Its limits hold whoever runs the routine.
    #[serde(default, skip_serializing_if = "Caller::is_owner")]
    pub caller: Caller,
    /// Fields of other programs, which are kept.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

/// A file in the folder, which may not parse.
#[derive(Clone)]
pub struct Stored {
    /// The file.
    pub path: PathBuf,
    /// The file's name without `.json`.
    pub stem: String,
    /// What the file holds, or why it cannot be read.
    pub routine: Result<Routine>,
}

/// The folder, as it is when it is first read.
pub struct Routines {
    folder: PathBuf,
    all: OnceCell<Result<Vec<Stored>>>,
}

impl Stored {
    fn read(path: PathBuf) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let shaped = |value: Option<Value>| match value {
            None => Err(Error::file("read", &path, "it is empty")),
            Some(Value::Array(steps)) => Ok(Routine { steps, ..Routine::default() }),
            Some(value) => serde_json::from_value(value).map_err(|error| {
                Kind::Failed
                    .error(format!("{} is not a valid routine: {error}", path.display()))
                    .hint(r#"it should hold {"name": ..., "steps": [...]}"#)
            }),
        };
        let named = |routine: Routine| {
            if routine.name.is_empty() { Routine { name: stem.clone(), ..routine } } else { routine }
        };
        Self { routine: store::read(&path).and_then(shaped).map(named), stem, path }
    }

    /// The routine's name, or the file's if that does not parse.
    pub fn name(&self) -> &str {
        self.routine.as_ref().map_or(&self.stem, |routine| &routine.name)
    }

    /// Who saved it. A file that does not parse counts as the owner's.
    pub fn author(&self) -> Caller {
        self.routine.as_ref().map(|routine| routine.caller.clone()).unwrap_or_default()
    }

    /// Fails unless `caller` may replace or delete it.
    pub fn check_changed_by(&self, caller: &Caller) -> Result<()> {
        if caller.may_change(&self.author()) {
            return Ok(());
        }
        let error =
            Kind::Blocked.error(format!("blocked: a key changes only its own routines, and {} is not one", self.stem));
        Err(error.hint("save yours under another name"))
    }

    fn names(&self) -> Vec<&str> {
        [self.stem.as_str()].into_iter().chain(self.routine.iter().map(|routine| routine.name.as_str())).collect()
    }

    /// Marks a detached run as under way, until the file is dropped or the process ends.
    pub fn mark_running(&self) -> Result<File> {
        let path = self.running_path();
        let file = store::open_append(&path)?;
        file.lock_shared().map_err(|error| Error::file("lock", &path, error))?;
        Ok(file)
    }

    /// Whether a detached run is under way.
    pub fn is_running(&self) -> bool {
        File::open(self.running_path()).is_ok_and(|file| file.try_lock().is_err())
    }

    /// Removes its file, and what detached runs have left.
    pub fn delete(&self) -> Result<()> {
        let files = [self.running_path(), self.last_run_path(), self.path.clone()];
        files.iter().filter(|file| file.symlink_metadata().is_ok()).try_for_each(|file| store::remove(file))
    }

    fn running_path(&self) -> PathBuf {
        self.last_run_path().with_extension("running")
    }

    /// Where the report of its last detached run is kept.
    pub fn last_run_path(&self) -> PathBuf {
        self.path.with_file_name(RUNS).join(self.path.file_name().unwrap_or_default())
    }
}

impl Routines {
    /// The routines of the data folder. Nothing is read yet.
    pub fn new(env: &Env) -> Self {
        Self { folder: env.data_dir().join("routines"), all: OnceCell::new() }
    }

    /// Every file, whether or not it parses.
    pub fn all(&self) -> Result<&[Stored]> {
        let is_routine = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) && !is_hidden(path)
        };
        let read = || Ok(store::list(&self.folder)?.into_iter().filter(is_routine).map(Stored::read).collect());
        self.all.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// Whether any routine has ever run detached.
    pub fn has_detached_runs(&self) -> bool {
        self.folder.join(RUNS).exists()
    }

    /// The file for a new routine. A name is never a path.
    pub fn path_for(&self, name: &str) -> Result<PathBuf> {
        let stem = fold(name).replace(' ', "_");
        if stem.is_empty()
            || stem.len() > 200
            || name.contains(['/', '\\'])
            || name.trim().starts_with('.')
            || name.contains(char::is_control)
        {
            return Err(Kind::Usage
                .error(format!("{name:?} cannot name a routine"))
                .hint("use up to 200 letters, digits and spaces, and no slashes"));
        }
        Ok(self.folder.join(format!("{stem}.json")))
    }

    /// The routine with just this name, case and punctuation aside.
    pub fn exactly(&self, name: &str) -> Result<Option<Stored>> {
        self.path_for(name)?;
        let (all, folded) = (self.all()?, fold(name));
        let by_name = || all.iter().find(|stored| stored.names().iter().any(|own| fold(own) == folded));
        Ok(all.iter().find(|stored| stored.stem == name).or_else(by_name).cloned())
    }

    /// The routine that `name` means, and whether that took a guess.
    pub fn find(&self, name: &str) -> Result<(Stored, bool)> {
        if let Some(stored) = self.exactly(name)? {
            return Ok((stored, false));
        }
        let all = self.all()?;
        match pick(name, all, Stored::names) {
            Pick::One { item, corrected } => Ok((item.clone(), corrected)),
            Pick::Several(all) => Err(Kind::NotFound
                .error(format!("{name:?} fits several routines"))
                .candidates(all.iter().map(|stored| &stored.stem))),
            Pick::None => Err(self.missing(name)),
        }
    }

    /// The error for a name that no routine has, with similar names.
    pub fn missing(&self, name: &str) -> Error {
        let all = self.all().unwrap_or_default();
        let meant = closest(name, all.iter().map(|stored| stored.stem.as_str()));
        Kind::NotFound
            .error(format!("there is no routine {name:?}"))
            .candidates(meant)
            .hint("routine-ctl list-routines")
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
