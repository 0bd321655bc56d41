//! The action log: one line of JSON for every write and every refusal.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use chrono::{SecondsFormat, Utc};
use kit::settings::Settings;
use kit::{Error, Kind, Result, store};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::guard::{self, Plan};
use crate::write::Acted;

/// Where and how much to log: the `[logging]` table.
#[derive(Debug, Clone)]
pub struct Log {
    /// The file; `None` if logging is off.
    pub path: Option<PathBuf>,
    /// Whether writes that went well are left out.
    only_trouble: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    enabled: Option<bool>,
    path: Option<String>,
    level: Option<String>,
}

/// What a line records.
pub(crate) enum Event<'a> {
    Refused(&'a Error),
    /// A person has agreed, and the calls are about to leave.
    Confirmed,
    Done(&'a Acted),
}

/// The lines of one request.
pub(crate) struct Entry {
    log: Log,
    file: Option<File>,
    request: Value,
    only_reads: bool,
}

impl Log {
    /// Reads and checks the settings.
    pub fn load(settings: &Settings) -> Result<Self> {
        let (table, env): (Table, _) = (settings.get("logging")?, settings.env());
        let only_trouble = match table.level.map(|level| level.to_uppercase()).as_deref() {
            None | Some("DEBUG" | "INFO") => false,
            Some("WARNING" | "ERROR") => true,
            Some(_) => return Err(Kind::Usage.error("[logging] level must be DEBUG, INFO, WARNING or ERROR")),
        };
        let path = table.path.map_or_else(|| env.data_dir().join("actions.log"), |path| env.expand(&path));
        Ok(Self { path: (table.enabled != Some(false)).then_some(path), only_trouble })
    }

    pub(crate) fn entry(&self, run: &str, command: &[String], plan: &Plan) -> Entry {
        let request = json!({"run": run, "command": kit::text::command_line(command), "calls": plan.calls()});
        let only_reads = !plan.calls().is_empty() && plan.calls().iter().all(|call| guard::only_reads(&call.service));
        Entry { log: self.clone(), file: None, request, only_reads }
    }
}

impl Entry {
    /// Makes sure that the log can be written.
    pub fn open(&mut self) -> Result<()> {
        if let (None, Some(path), false) = (&self.file, &self.log.path, self.only_reads) {
            let hint = "nothing was sent; set another `path` under [logging], or `enabled = false`";
            self.file = Some(store::open_append(path).map_err(|error| error.about("the action log").hint(hint))?);
        }
        Ok(())
    }

    pub fn write(&mut self, event: Event<'_>) -> Result<()> {
        let (name, error, results) = match event {
            Event::Refused(error) => ("refused", Some(error.clone()), None),
            Event::Confirmed => ("confirmed", None, None),
            Event::Done(acted) => ("write", acted.failure(), Some(&acted.results)),
        };
        self.open()?;
        let (Some(file), Some(path)) = (&mut self.file, &self.log.path) else { return Ok(()) };
        if self.log.only_trouble && name == "write" && error.is_none() {
            return Ok(());
        }
        let mut line = json!({"time": Utc::now().to_rfc3339_opts(SecondsFormat::Millis, false), "event": name});
        for (key, value) in self.request.as_object().into_iter().flatten() {
            line[key] = value.clone();
        }
        if let Some(results) = results {
            line["results"] = json!(results);
        }
        if let Some(error) = error {
            line["error"] = json!({"code": error.kind, "message": error.message});
        }
        // One write in append mode, so that lines from several processes never mix.
        let line = kit::output::json(&line, false)? + "\n";
        file.write_all(line.as_bytes()).map_err(|error| Error::file("write the action log", path, error))
    }
}
