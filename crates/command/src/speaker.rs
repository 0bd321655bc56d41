//! One queue for each speaker, shared by all processes of a data folder.
//!
//! A speaker has a folder in `.speakers/`. Each caller puts a locked ticket there, named by the time, and waits for
//! the earlier ones. A lock ends with its process, so a caller that is killed holds up nobody.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use kit::{Kind, Result, store};

/// How long one earlier caller may keep the speaker.
const LONGEST_LEASE: Duration = Duration::from_secs(45);
/// The file that the caller whose turn it is has locked. Its modification time is when the last speech will end.
const SPEAKING: &str = "speaking";

/// The right to use a speaker, until this is dropped.
pub(crate) struct SpeakerLease {
    _ticket: Option<Ticket>,
    speaking: Option<File>,
    /// On a full disk, where there is no queue, a lock on the data folder stands for all speakers.
    _folder_lock: Option<File>,
}

struct Ticket {
    path: PathBuf,
    _file: File,
}

impl SpeakerLease {
    /// Waits for the speaker's earlier callers, until `deadline` if there is one.
    pub fn wait(data: &Path, speaker: &str, deadline: Option<Instant>) -> Result<Self> {
        let wait_for = |try_lock: &dyn Fn() -> _| {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if store::lock_within(left.unwrap_or(LONGEST_LEASE), try_lock) {
                return Ok(());
            }
            Err(Kind::Unreachable.error(format!("{speaker} is busy with earlier speech. Nothing was sent")))
        };
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(speaker);
        let folder = data.join(format!(".speakers/{key:016x}"));
        let (Ok(speaking), Ok(ticket)) = (store::open_append(&folder.join(SPEAKING)), Ticket::take(&folder)) else {
            let folder_lock = File::open(data).ok();
            if let Some(file) = &folder_lock {
                wait_for(&|| file.try_lock())?;
            }
            return Ok(Self { _ticket: None, speaking: None, _folder_lock: folder_lock });
        };
        for path in store::list(&folder)?.into_iter().filter(|path| *path < ticket.path) {
            if let Ok(earlier) = File::open(&path) {
                wait_for(&|| earlier.try_lock_shared())?;
                // It is still there only if its caller was killed.
                let _ = std::fs::remove_file(path);
            }
        }
        wait_for(&|| speaking.try_lock())?;
        Ok(Self { _ticket: Some(ticket), speaking: Some(speaking), _folder_lock: None })
    }

    /// For how long the speech before this turn is expected to go on.
    pub fn time_left(&self) -> Duration {
        let end = self.speaking.as_ref().and_then(|file| file.metadata().ok()?.modified().ok());
        end.and_then(|end| end.duration_since(SystemTime::now()).ok()).unwrap_or_default()
    }

    /// Tells the next caller for how long this turn's speech goes on.
    pub fn occupy_for(&self, time: Duration) {
        if let Some(file) = &self.speaking {
            // At worst the next speech starts early.
            let _ = file.set_modified(SystemTime::now() + time);
        }
    }
}

impl Ticket {
    fn take(folder: &Path) -> Result<Self> {
        static TAKEN: AtomicU32 = AtomicU32::new(0);
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let path = folder.join(format!("{nanos:020}-{}-{}", std::process::id(), TAKEN.fetch_add(1, Ordering::Relaxed)));
        let file = store::open_append(&path)?;
        file.lock().map_err(|error| kit::Error::file("lock", &path, error))?;
        Ok(Self { path, _file: file })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // One that stays behind is removed by the next caller.
        let _ = std::fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speaker_has_one_caller_at_a_time_and_holds_up_no_other_speaker() {
        let data = tempfile::tempdir().unwrap();
        let at_once = |speaker| SpeakerLease::wait(data.path(), speaker, Some(Instant::now()));
        let first = at_once("kitchen").unwrap();
        first.occupy_for(Duration::from_secs(3600));
        assert_eq!(at_once("kitchen").err().unwrap().kind, Kind::Unreachable);
        assert_eq!(at_once("bedroom").unwrap().time_left(), Duration::ZERO);
        drop(first);
        assert!(at_once("kitchen").unwrap().time_left() > Duration::from_secs(1800));
    }
}
