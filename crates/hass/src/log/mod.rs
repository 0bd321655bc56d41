//! The action log: one line of JSON for every write and every refusal.

mod free_text;
mod line;
mod pending;

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub use free_text::blank_free_text;
use kit::clock::Clock;
use kit::settings::Settings;
use kit::{Error, Kind, Result, store};
pub use line::{Event, Line};
use pending::PendingLine;

use crate::edit::Journal;

const HINT: &str = "nothing was sent; make room, or set another `path` under [logging], or `enabled = false`";

/// Where and how much to log: the `[logging]` table.
#[derive(Debug, Clone)]
pub struct Log {
    /// The file; `None` if logging is off.
    pub path: Option<PathBuf>,
    /// Whether writes that went well are left out.
    only_trouble: bool,
    /// The folder of the pending lines.
    pending_folder: PathBuf,
    /// The documents that edits have replaced.
    pub journal: Journal,
    /// Whether writes are sent even if they cannot be logged.
    pub(crate) is_optional: bool,
    clock: Clock,
    /// Whether the reader is an outsider, who gets the lines without their free text.
    pub(crate) is_read_by_outsider: bool,
}

kit::settings_table! {
    /// The action log, which records every write to the house.
    struct LoggingSettings in "logging" {
        /// Whether writes are logged.
        enabled: bool = true,
        /// The log file. The default is `actions.log` in the data folder, `~/homeai-data`.
        path: Option<String>,
        /// `DEBUG` and `INFO` log every write. `WARNING` and `ERROR` leave out successful writes.
        level: String = "INFO".into(),
    }
}

/// The log, open for appending.
pub(crate) struct Writer {
    file: Option<(File, PathBuf)>,
    log: Log,
    pending: Option<PendingLine>,
}

impl Log {
    /// Reads and checks the settings.
    pub fn load(settings: &Settings) -> Result<Self> {
        let (table, env): (LoggingSettings, _) = (settings.get()?, settings.env());
        let only_trouble = match table.level.to_uppercase().as_str() {
            "DEBUG" | "INFO" => false,
            "WARNING" | "ERROR" => true,
            _ => return Err(Kind::Usage.error("[logging] level must be DEBUG, INFO, WARNING or ERROR")),
        };
        let path = table.path.map_or_else(|| env.data_dir().join("actions.log"), |path| env.expand(&path));
        Ok(Self {
            path: table.enabled.then_some(path),
            only_trouble,
            pending_folder: env.data_dir().join(".sending"),
            journal: Journal::new(&env.data_dir()),
            is_optional: false,
            clock: env.clock(),
            is_read_by_outsider: env.caller().is_outsider(),
        })
    }

    /// Whether every write is logged.
    pub fn is_complete(&self) -> bool {
        self.path.is_some() && !self.only_trouble
    }

    /// The lines, newest first, beginning with the writes whose outcome is not known.
    pub fn newest_first(&self) -> Result<impl Iterator<Item = Line> + use<>> {
        let mut pending_lines = if self.path.is_some() { pending::lines(&self.pending_folder)? } else { Vec::new() };
        pending_lines.retain(|pending| !self.has_write_of(pending));
        pending_lines.sort_by_key(|pending| Reverse(pending.time));
        let is_read_by_outsider = self.is_read_by_outsider;
        Ok(pending_lines.into_iter().chain(self.written()?).map(move |line| {
            let line = line.without_secrets();
            if is_read_by_outsider { line.without_free_text() } else { line }
        }))
    }

    /// Removes the free text from every line whose JSON passes `is_meant`, in the rotated files too.
    pub fn erase_free_text(&self, is_meant: impl Fn(&str) -> bool) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let rotated = (1..).map(|age| PathBuf::from(format!("{}.{age}", path.display())));
        for path in [path.clone()].into_iter().chain(rotated).take_while(|path| path.is_file()) {
            erase_in_file(&path, &is_meant).map_err(|error| Error::file("rewrite the action log", &path, error))?;
        }
        Ok(())
    }

    /// A writer can be killed between writing its line and removing its pending line.
    fn has_write_of(&self, pending: &Line) -> bool {
        let mut since = self.written().into_iter().flatten().take_while(|line| line.time >= pending.time);
        since.any(|line| line.event == Event::Write && line.run == pending.run && line.calls == pending.calls)
    }

    /// The file's lines. Those that are not ours, such as moltbot-ha's in the same file, are passed over.
    fn written(&self) -> Result<impl Iterator<Item = Line> + use<>> {
        let files = self.path.as_deref().map(store::log_files).transpose()?.unwrap_or_default();
        Ok(files.into_iter().flat_map(store::newest_first))
    }

    /// Opens the file, and moves the abandoned pending lines into it.
    pub(crate) fn open(&self) -> Result<Writer> {
        match self.open_file() {
            Err(_) if self.is_optional => Ok(self.discarding()),
            opened => opened,
        }
    }

    fn open_file(&self) -> Result<Writer> {
        let mut writer = self.discarding();
        let Some(path) = &self.path else { return Ok(writer) };
        let file = store::open_log(path).map_err(|error| error.about("the action log").hint(HINT))?;
        writer.file = Some((file, path.clone()));
        let mut abandoned: Vec<_> = PendingLine::abandoned(&self.pending_folder)?
            .into_iter()
            .map(|pending| (pending.line(), pending))
            .collect();
        abandoned.sort_by_key(|(line, _)| line.as_ref().map(|line| line.time));
        for (line, pending) in abandoned {
            if let Some(line) = line.filter(|line| !self.has_write_of(line)) {
                writer.write(&line).map_err(|error| error.hint(HINT))?;
            }
            pending.remove();
        }
        Ok(writer)
    }

    /// A writer that drops its lines.
    pub(crate) fn discarding(&self) -> Writer {
        Writer { file: None, log: self.clone(), pending: None }
    }
}

/// Each line is overwritten where it is and padded to its old length, so writers can go on appending meanwhile.
fn erase_in_file(path: &Path, is_meant: impl Fn(&str) -> bool) -> std::io::Result<()> {
    let file = File::options().read(true).write(true).open(path)?;
    let mut offset = 0;
    for bytes in BufReader::new(&file).split(b'\n') {
        let bytes = bytes?;
        if is_meant(&String::from_utf8_lossy(&bytes))
            && let Ok(line) = serde_json::from_slice::<Line>(&bytes)
        {
            let mut shorter = serde_json::to_vec(&line.without_free_text())?;
            if shorter.len() <= bytes.len() {
                shorter.resize(bytes.len(), b' ');
                file.write_all_at(&shorter, offset)?;
            }
        }
        offset += bytes.len() as u64 + 1;
    }
    Ok(())
}

impl Writer {
    /// Has `line` stand for a write that is about to leave, until the next line is appended.
    pub fn record_pending(&mut self, line: impl FnOnce() -> Line) -> Result<()> {
        if self.file.is_some() && !self.log.is_optional {
            let pending =
                PendingLine::write(&self.log.pending_folder, &output::json(&line().stamped(self.log.clock), false)?);
            self.pending = Some(pending.map_err(|error| error.about("the action log").hint(HINT))?);
        }
        Ok(())
    }

    /// Appends `line`, stamped with the time.
    pub fn append(&mut self, line: Line) -> Result<()> {
        if !self.log.only_trouble || line.event != Event::Write || line.error.is_some() {
            self.write(&line.stamped(self.log.clock))?;
        }
        if let Some(pending) = self.pending.take() {
            pending.remove();
        }
        Ok(())
    }

    fn write(&self, line: &Line) -> Result<()> {
        let Some((file, path)) = &self.file else { return Ok(()) };
        let text = output::json(line, false)? + "\n";
        store::append_lines(file, &text).map_err(|error| Error::file("write the action log", path, error))
    }
}
