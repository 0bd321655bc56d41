//! The requests, in `approvals/` of the data folder.
//!
//! Each is `ID.json`. While it is open, `open/ID.json` holds its whole command line, which may have a code in it.
//! A command that waits for the answer keeps that file locked.

use std::fs::File;
use std::path::PathBuf;

use chrono::TimeDelta;
use command::ClientFiles;
use kit::clock::Clock;
use kit::env::Env;
use kit::{Error, Kind, Result, store};
use serde::{Deserialize, Serialize};

use super::request::{Request, State};

/// How often one caller may ask in a minute.
const MOST_PER_MINUTE: usize = 10;
/// How many requests of one caller may be open. Each costs the daemon a connection.
const MOST_PENDING: usize = 20;
/// How many requests are kept.
const MOST_KEPT: usize = 200;

/// The requests of a data folder.
#[derive(Clone)]
pub struct RequestStore {
    folder: PathBuf,
    clock: Clock,
}

/// What is run if a request is approved. There are no words for a test.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredCommand {
    /// The tool's name and its arguments.
    pub words: Vec<String>,
    /// The files that they name, as they were when the owner was asked.
    pub files: ClientFiles,
}

impl RequestStore {
    /// The requests of the current data folder.
    pub fn of(env: &Env) -> Self {
        Self { folder: env.data_dir().join("approvals"), clock: env.clock() }
    }

    /// Every request that can be read, the oldest first.
    pub fn list(&self) -> Result<Vec<Request>> {
        let mut all: Vec<_> = ids_in(&self.folder)?.iter().filter_map(|id| self.get(id).ok()).collect();
        all.sort_by_key(|request| request.created);
        Ok(all)
    }

    /// One request, as it stands now.
    pub fn get(&self, id: &str) -> Result<Request> {
        let is_id = !id.is_empty() && id.len() <= 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let stored = if is_id { store::read::<Request>(&self.path(id))? } else { None };
        let mut request = stored.ok_or_else(|| Self::missing(id))?;
        if request.state == State::Pending && self.clock.now() >= request.expires {
            request.state = State::Expired;
        }
        Ok(request)
    }

    /// The error for an id that no request has.
    pub fn missing(id: &str) -> Error {
        Kind::NotFound.error(format!("there is no request {id:?}")).hint("homeai approvals list")
    }

    /// Records the owner's answer. Only the first counts, and only in time.
    pub fn answer(&self, id: &str, answer: State, by: &str) -> Result<Request> {
        self.update(id, |request| {
            if request.state != State::Pending {
                return Err(Kind::Failed.error(format!("request {id} is {} already", output::word(request.state))));
            }
            (request.state, request.answered_by, request.answered) = (answer, Some(by.into()), Some(self.clock.now()));
            Ok(request.clone())
        })
    }

    /// Stores a new request, unless its caller has asked too often. Until the returned file is dropped, the daemon
    /// leaves it to the caller to carry the request out.
    pub(super) fn add(&self, request: &Request, command: &StoredCommand) -> Result<File> {
        let _lock = self.lock()?;
        let all = self.list()?;
        let own = || all.iter().filter(|other| other.is_from(&request.caller));
        let recent = own().filter(|other| request.created - other.created < TimeDelta::minutes(1)).count();
        if recent >= MOST_PER_MINUTE || own().filter(|other| other.state == State::Pending).count() >= MOST_PENDING {
            let limits = format!("{MOST_PER_MINUTE} times a minute, and have {MOST_PENDING} requests open");
            let error = Kind::Blocked.error(format!("blocked: a caller may ask the owner {limits}. Nothing was sent"));
            return Err(error.hint("wait for an answer; `homeai approvals list` shows the requests"));
        }
        for old in all.iter().rev().skip(MOST_KEPT).filter(|old| !self.command_path(&old.id).exists()) {
            store::remove(&self.path(&old.id))?;
        }
        store::write(&self.path(&request.id), request)?;
        let path = self.command_path(&request.id);
        store::write(&path, command)?;
        // The store is still locked, so the request cannot have been answered yet.
        File::open(&path).and_then(|file| file.lock().map(|()| file)).map_err(|error| Error::file("lock", &path, error))
    }

    pub(super) fn update<T>(&self, id: &str, change: impl FnOnce(&mut Request) -> Result<T>) -> Result<T> {
        let _lock = self.lock()?;
        let mut request = self.get(id)?;
        let outcome = change(&mut request)?;
        store::write(&self.path(id), &request)?;
        Ok(outcome)
    }

    /// The ids of the requests that still need the daemon.
    pub(super) fn open_ids(&self) -> Result<Vec<String>> {
        ids_in(&self.folder.join("open"))
    }

    pub(super) fn command(&self, id: &str) -> Result<StoredCommand> {
        store::read(&self.command_path(id))?.ok_or_else(|| Self::missing(id))
    }

    /// Whether the command that asked still waits for the answer.
    pub(super) fn is_awaited(&self, id: &str) -> bool {
        File::open(self.command_path(id)).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// Removes the command of a request that needs nothing more.
    pub(super) fn close(&self, id: &str) -> Result<()> {
        store::remove(&self.command_path(id))
    }

    fn lock(&self) -> Result<File> {
        store::lock(&self.folder.join("all"))
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn command_path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("open/{id}.json"))
    }
}

fn ids_in(folder: &std::path::Path) -> Result<Vec<String>> {
    let id = |path: &PathBuf| Some(path.file_name()?.to_str()?.strip_suffix(".json")?.to_owned());
    Ok(store::list(folder)?.iter().filter_map(id).collect())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use access::Caller;
    use chrono::DateTime;

    use super::*;

    fn at(home: &tempfile::TempDir, seconds: i64) -> RequestStore {
        let time = DateTime::UNIX_EPOCH + TimeDelta::seconds(seconds);
        RequestStore::of(&Env::at(home.path()).with_clock(Clock::Fixed(time)))
    }

    fn ask(store: &RequestStore, key: &str) -> Result<String> {
        let caller = Caller::of_key(key, &Caller::default());
        let request = Request::new(caller, Vec::new(), store.clock.now(), Duration::from_secs(300))?;
        store.add(&request, &StoredCommand::default()).map(|_| request.id)
    }

    #[test]
    fn only_the_first_answer_counts_and_only_in_time() {
        let home = tempfile::tempdir().unwrap();
        let (early, late) = (ask(&at(&home, 0), "kids").unwrap(), ask(&at(&home, 0), "kids").unwrap());
        at(&home, 299).answer(&early, State::Denied, "Ann").unwrap();
        assert!(at(&home, 299).answer(&early, State::Approved, "Bob").is_err());
        assert!(at(&home, 300).answer(&late, State::Approved, "Ann").is_err());
        let state = |id| at(&home, 300).get(id).unwrap().state;
        assert_eq!((state(&early), state(&late)), (State::Denied, State::Expired));
        assert_eq!(at(&home, 0).get("../keys").unwrap_err().kind, Kind::NotFound);
    }

    #[test]
    fn each_key_may_ask_ten_times_a_minute_and_have_twenty_requests_open() {
        let home = tempfile::tempdir().unwrap();
        let accepted = |seconds| (0..11).filter(|_| ask(&at(&home, seconds), "kids").is_ok()).count();
        assert_eq!([0, 59, 60, 120, 300].map(accepted), [10, 0, 10, 0, 10]);
        assert!(ask(&at(&home, 300), "guest").is_ok());
    }
}
