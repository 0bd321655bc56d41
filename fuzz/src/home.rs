//! A scratch home whose commands run in this process.

use std::path::PathBuf;

use command::{Context, Parsed};
use kit::Result;
use kit::env::Env;
use serde_json::Value;

pub struct Home {
    folder: tempfile::TempDir,
    pub env: Env,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { env: Env::at(folder.path()).with("HOMEAI_AUTOSTART", "0").with("HOMEAI_DEFAULT_ADDRESSES", "0"), folder }
    }

    pub fn path(&self, place: &str) -> PathBuf {
        self.folder.path().join(place)
    }

    /// Writes a file, and returns its path.
    pub fn write(&self, place: &str, bytes: &[u8]) -> String {
        std::fs::create_dir_all(self.path(place).parent().unwrap()).unwrap();
        std::fs::write(self.path(place), bytes).unwrap();
        self.path(place).display().to_string()
    }

    pub fn context(&self) -> Context {
        Context::unattended(self.env.clone(), tools::TOOLS)
    }

    pub fn run(&self, tool: &str, words: &[&str]) -> Result<Value> {
        run(&mut self.context(), tool, words)
    }
}

/// What a command prints under `--json`.
pub fn run(context: &mut Context, tool: &str, words: &[&str]) -> Result<Value> {
    let words: Vec<_> = words.iter().map(ToString::to_string).collect();
    let Parsed::Run(command) = tools::TOOLS.find(tool).unwrap().parse(tool, &words)? else {
        panic!("{words:?} is no command")
    };
    let report = command.run(context).value?;
    // Other programs' fields may be beyond a `Value`.
    let text = report.json(false)?;
    report.failure().map_or(Ok(serde_json::from_str(&text).unwrap_or(Value::String(text))), Err)
}
