//! Where each runtime keeps its skills and settings, and what it should have.

use std::path::{Path, PathBuf};

use access::Caller;
use command::Context;
use kit::env::Env;
use kit::{Error, Kind, Result};
use serde_json::Value;
use server::listener::client::{KEY, URL};

use super::document::{Document, Setting};
use super::key::Access;
use super::openclaw;
use super::wanted::{THE_HOUSE, Wanted};

const CODEX_POLICY: &str = "shell_environment_policy";
const CLOUD_WITH_SHELL: [&str; 3] = [
    "This is a cloud model: all that it reads leaves the home, whatever mode-ctl says.",
    THE_HOUSE,
    "Memories can be read. memory-ctl withholds the personal and sensitive ones and the notes, but a model with a \
     shell can open their files, and the settings with your tokens.",
];
const UNKNOWN_MODEL: [&str; 2] = [
    THE_HOUSE,
    "All memories, personal ones too. If the model is in the cloud, set HOMEAI_FOR_CLOUD=1 for its commands: \
     memory-ctl then withholds those.",
];

#[derive(Clone, Copy)]
enum Product {
    OpenClaw,
    Claude,
    Codex,
    Folder,
}

/// A runtime's places on this machine.
pub struct Runtime {
    product: Product,
    pub skills: PathBuf,
    pub settings: Option<PathBuf>,
}

impl Runtime {
    /// A bare word is never a folder, so that a mistyped runtime does not become one.
    pub fn named(name: &str, env: &Env) -> Result<Self> {
        let place = |variable, usual| env.expand(env.var(variable).unwrap_or(usual));
        let (product, skills, settings) = match name.to_lowercase().as_str() {
            "openclaw" => {
                let state = place("OPENCLAW_STATE_DIR", "~/.openclaw");
                let named = env.var("OPENCLAW_CONFIG_PATH").map(|path| env.expand(path));
                (Product::OpenClaw, state.join("skills"), named.or_else(|| Some(state.join("openclaw.json"))))
            }
            "claude" | "claude-code" => {
                let folder = place("CLAUDE_CONFIG_DIR", "~/.claude");
                (Product::Claude, folder.join("skills"), Some(folder.join("settings.json")))
            }
            "codex" => (
                Product::Codex,
                env.expand("~/.agents/skills"),
                Some(place("CODEX_HOME", "~/.codex").join("config.toml")),
            ),
            _ if name.contains('/') || env.expand(name).is_dir() => (Product::Folder, env.expand(name), None),
            _ => {
                return Err(Kind::NotFound
                    .error(format!("there is no runtime or folder {name:?}"))
                    .candidates(["openclaw", "claude", "codex"])
                    .hint(format!("for a new folder, write ./{name}")));
            }
        };
        let absolute = |path: PathBuf| std::path::absolute(&path).map_err(|error| Error::file("find", &path, error));
        Ok(Self {
            product,
            skills: absolute(skills)?.components().collect(),
            settings: settings.map(absolute).transpose()?,
        })
    }

    /// The folder of OpenClaw's plugin.
    fn plugin(&self) -> PathBuf {
        self.skills.with_file_name("homeai-plugin")
    }

    /// Whether a file of ours belongs to this runtime.
    pub fn holds(&self, file: &Path) -> bool {
        let is_plugin = matches!(self.product, Product::OpenClaw) && file.starts_with(self.plugin());
        is_plugin || file.ancestors().nth(2) == Some(&self.skills)
    }

    /// What it has when it is connected.
    pub fn wanted(&self, context: &mut Context) -> Result<Wanted> {
        let now = self.current_settings()?;
        let wanted = match self.product {
            Product::OpenClaw => openclaw::wanted(&self.plugin(), &now, context)?,
            Product::Claude => cloud_with_shell(&now, &["env"], "claude", "anthropic"),
            Product::Codex => codex(&now, &[]),
            Product::Folder => Wanted { can_read: UNKNOWN_MODEL.into(), ..Wanted::default() },
        };
        Ok(self.with_skills(wanted))
    }

    /// What it has when it is connected through a key. Unless this `is_dry`, the key is made now.
    pub fn wanted_with_key(&self, is_dry: bool, context: &mut Context) -> Result<Wanted> {
        let now = self.current_settings()?;
        let (mut wanted, table, usual_name): (_, &[&str], _) = match self.product {
            // The plugin needs the daemon's files. Where it has them already, private mode goes on depending on it.
            Product::OpenClaw if self.plugin().is_dir() => {
                (openclaw::wanted(&self.plugin(), &now, context)?, &["env", "vars"], "openclaw")
            }
            Product::OpenClaw => (openclaw::without_plugin(), &["env", "vars"], "openclaw"),
            Product::Claude => (cloud_with_shell(&now, &["env"], "claude", "anthropic"), &["env"], "claude"),
            Product::Codex => (codex(&now, &[URL, KEY]), &[CODEX_POLICY, "set"], "codex"),
            Product::Folder => {
                let error = Kind::Usage.error("a folder has no settings to put a key into");
                return Err(error.hint("connect it without --key, and run `homeai key add NAME`"));
            }
        };
        let variable =
            |name: &str| table.iter().fold(&now, |value, key| &value[key])[name].as_str().filter(|it| !it.is_empty());
        let access = Access::obtain(variable(Caller::AGENT).unwrap_or(usual_name), variable(KEY), is_dry, context)?;
        access.add_to(&mut wanted, table, &now);
        Ok(self.with_skills(wanted))
    }

    fn current_settings(&self) -> Result<Value> {
        Ok(self.settings.as_deref().map(Document::read).transpose()?.map(|file| file.value()).unwrap_or_default())
    }

    fn with_skills(&self, mut wanted: Wanted) -> Wanted {
        wanted.files.extend(skills::bundled().map(|(name, text)| (self.skills.join(name).join("SKILL.md"), text)));
        wanted
    }
}

/// `further` names the variables that are set besides those of a cloud model.
fn codex(now: &Value, further: &[&str]) -> Wanted {
    let mut wanted = cloud_with_shell(now, &[CODEX_POLICY, "set"], "codex", "openai");
    // Codex applies this list last, to the variables of `set` too. An empty one lets all through.
    if now[CODEX_POLICY]["include_only"].as_array().is_some_and(|names| !names.is_empty()) {
        let names = [Caller::CLOUD, Caller::AGENT, Caller::MODEL].into_iter().chain(further.iter().copied());
        wanted.settings.extend(names.map(|name| Setting::member(&[CODEX_POLICY, "include_only"], name)));
    }
    wanted.notes.push("Codex's sandbox has no network by default, so it will ask before it reaches the house".into());
    wanted
}

/// `table` is where the runtime's settings hold the variables for the commands that it runs.
fn cloud_with_shell(now: &Value, table: &[&str], agent: &str, provider: &str) -> Wanted {
    // The agent that the user has named may have a stricter policy.
    let named = table.iter().fold(now, |value, key| &value[key])[Caller::AGENT].as_str();
    let agent = named.filter(|name| !name.is_empty()).unwrap_or(agent);
    let variables = [(Caller::CLOUD, "1"), (Caller::AGENT, agent), (Caller::MODEL, provider)];
    let settings = variables.map(|(name, value)| Setting::value(&[table, &[name]].concat(), value));
    Wanted { settings: settings.into(), can_read: CLOUD_WITH_SHELL.into(), ..Wanted::default() }
}
