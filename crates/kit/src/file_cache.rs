//! Values that were loaded from files, which the daemon keeps for a while: the search models, and what is searched.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::Result;
use crate::env::Env;

/// How long a value is kept after its last use.
pub const KEPT_FOR: Duration = Duration::from_secs(600);
/// File systems record times coarsely, so a file that changed this few seconds ago may change again unnoticed.
const SETTLING_SECONDS: i64 = 2;

/// The cache, as one of a process's [`Resources`](crate::resources::Resources).
#[derive(Default)]
pub struct FileCache(Mutex<HashMap<(TypeId, PathBuf), Kept>>);

struct Kept {
    value: Arc<dyn Any + Send + Sync>,
    version: Version,
    last_use: Instant,
}

/// What differs once a file has been replaced or written to.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    inode: (u64, u64),
    size: u64,
    changed: (i64, i64),
}

impl Version {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self { inode: (file.dev(), file.ino()), size: file.len(), changed: (file.ctime(), file.ctime_nsec()) })
    }
}

impl FileCache {
    /// Whether this process keeps what it loads.
    pub fn is_in(env: &Env) -> bool {
        env.resources().get::<Self>().is_some()
    }

    /// What `load` makes of the file at `path`. It is loaded anew unless it was kept and the file is unchanged.
    pub fn load<T: Any + Send + Sync>(env: &Env, path: &Path, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let Some(cache) = env.resources().get::<Self>() else { return load().map(Arc::new) };
        let (key, version) = ((TypeId::of::<T>(), path.to_owned()), Version::of(path));
        if let Some(kept) = cache.entries().get_mut(&key).filter(|kept| Some(kept.version) == version)
            && let Ok(value) = kept.value.clone().downcast()
        {
            kept.last_use = Instant::now();
            return Ok(value);
        }
        cache.entries().remove(&key);
        let settled = version.filter(|version| version.changed.0 + SETTLING_SECONDS < env.now().timestamp());
        let value = Arc::new(load()?);
        if let Some(version) = settled {
            cache.entries().insert(key, Kept { value: value.clone(), version, last_use: Instant::now() });
        }
        Ok(value)
    }

    /// Frees the values that have not been used for [`KEPT_FOR`] at the time `now`, and those whose files have changed.
    pub fn free_unused(&self, now: Instant) {
        self.entries().retain(|(_, path), kept| {
            now.saturating_duration_since(kept.last_use) < KEPT_FOR && Version::of(path) == Some(kept.version)
        });
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<(TypeId, PathBuf), Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::clock::Clock;
    use crate::resources::Resources;

    #[test]
    fn a_value_is_kept_while_it_is_used_and_its_file_is_unchanged() {
        let (home, cache, loads) = (tempfile::tempdir().unwrap(), Arc::new(FileCache::default()), Cell::new(0));
        let (path, env) = (home.path().join("file"), Env::at(home.path()));
        let env = env.with_resources(Resources::default().with(cache.clone()));
        let later = env.clone().with_clock(Clock::Fixed(env.now() + chrono::TimeDelta::minutes(1)));
        let read = |env: &Env| {
            let load = || Ok((loads.set(loads.get() + 1), std::fs::read_to_string(&path).unwrap()).1);
            (FileCache::load(env, &path, load).unwrap().to_string(), loads.get())
        };
        std::fs::write(&path, "a").unwrap();
        assert_eq!([read(&env), read(&later), read(&later)], [("a".into(), 1), ("a".into(), 2), ("a".into(), 2)]);
        std::fs::write(&path, "bc").unwrap();
        assert_eq!(read(&later), ("bc".into(), 3));
        cache.free_unused(Instant::now() + KEPT_FOR / 2);
        assert_eq!(read(&later).1, 3);
        cache.free_unused(Instant::now() + KEPT_FOR);
        assert_eq!(read(&later).1, 4);
    }
}
