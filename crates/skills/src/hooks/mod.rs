//! Hooks: the owner's programs, which hear of events and may veto a write.

mod event;
mod logger;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

pub use event::HookEvent;
use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, Result};
use serde::Serialize;
use serde_json::Value;

use crate::config::{self, SkillsSettings, Variables, with_variables};
use crate::discovery::{self, SearchFolders};
use crate::program::Programs;
use crate::requirements::ProgramFinder;
use crate::{Extension, ExtensionStatus, ProgramOutput};

/// How much of a hook's output is passed on, in characters.
const LONGEST_REMARK: usize = 500;

/// The assistant carries out the last two itself, as they need its conversations and its model.
const BUNDLED: [(&str, &str); 3] = [
    (logger::NAME, include_str!("../../hooks/command-logger/HOOK.md")),
    ("session-memory", include_str!("../../hooks/session-memory/HOOK.md")),
    ("boot-md", include_str!("../../hooks/boot-md/HOOK.md")),
];

kit::settings_table! {
    /// The settings of one hook. See [Hooks](../guide/hooks.md#settings).
    #[derive(Clone, PartialEq)]
    struct HookSettings in "hooks.NAME" {
        /// Whether the hook runs.
        enabled: bool,
        /// Variables for the hook's program.
        env: Variables,
        /// How long the hook may run.
        #[serde(deserialize_with = "kit::text::duration")]
        timeout: Duration = Duration::from_secs(3),
    }
}

/// A hook with its settings.
pub struct Hook {
    name: String,
    /// `None` if it is enabled, but in no folder.
    item: Option<Extension>,
    entry: HookSettings,
}

/// A hook, as it is listed.
#[derive(Serialize)]
pub struct HookSummary {
    /// Whether it can be used.
    #[serde(flatten)]
    pub standing: ExtensionStatus,
    /// What it listens to.
    pub events: Vec<String>,
    /// Its folder.
    pub path: Option<PathBuf>,
    /// Its time limit.
    pub timeout_seconds: f64,
}

/// The enabled hooks, in the order of their names.
#[derive(Default)]
pub struct Hooks(Vec<Hook>);

/// Folders come from the file that enables a hook, and from no variable.
fn discover_hooks(config: &SkillsSettings, env: &Env) -> Vec<Extension> {
    SearchFolders { file: "HOOK.md", folders: config.folders("hooks", env, None), bundled: BUNDLED.into() }.all()
}

/// Every hook that is enabled or could be, sorted by name.
pub fn all(settings: &Settings) -> Result<Vec<Hook>> {
    let Hooks(mut hooks) = Hooks::enabled(settings)?;
    let entries = match settings.files().first() {
        Some(file) => file.get_named::<HookSettings>()?,
        None => BTreeMap::new(),
    };
    for item in discover_hooks(&settings.get()?, settings.env()) {
        if hooks.iter().all(|hook| hook.name != item.name) {
            let entry = entries.get(&item.name).cloned().unwrap_or_default();
            hooks.push(Hook { name: item.name.clone(), item: Some(item), entry });
        }
    }
    hooks.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(hooks)
}

/// The hook of this name.
pub fn find(settings: &Settings, name: &str) -> Result<Hook> {
    let mut hooks = all(settings)?;
    let items: Vec<_> = hooks.iter().filter_map(|hook| hook.item.clone()).collect();
    let found = discovery::find(&items, name, "hook", "homeai hooks list");
    let name = found.as_ref().map_or(name, |item| &item.name);
    match hooks.iter().position(|hook| hook.name == name) {
        Some(at) => Ok(hooks.swap_remove(at)),
        None => Err(found.err().unwrap_or_else(|| Kind::NotFound.error("there is no such hook"))),
    }
}

impl Hooks {
    /// Those that any settings file enables, as a variable can change which is in force. With none, no folder is read.
    pub fn enabled(settings: &Settings) -> Result<Self> {
        let mut hooks: Vec<Hook> = Vec::new();
        for file in settings.files() {
            let mut entries: BTreeMap<String, HookSettings> = file.get_named()?;
            entries.retain(|_, entry| entry.enabled);
            let items = if entries.is_empty() { Vec::new() } else { discover_hooks(&file.get()?, settings.env()) };
            for (name, entry) in entries {
                let hook = Hook { item: items.iter().find(|item| item.name == name).cloned(), name, entry };
                if hooks.iter().all(|other| other.identity() != hook.identity()) {
                    hooks.push(hook);
                }
            }
        }
        hooks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self(hooks))
    }

    /// Whether none is enabled.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the bundled hook of this name is enabled, and no folder has taken its place.
    pub fn is_on(&self, name: &str) -> bool {
        self.0.iter().any(|hook| hook.name == name && hook.item.as_ref().is_some_and(|item| item.folder.is_none()))
    }

    /// Passes a `result` for a model through the hooks. What one prints takes its place; if one fails, it is withheld.
    pub fn filter(&self, env: &Env, mut details: Value, mut result: String) -> String {
        for hook in self.0.iter().filter(|hook| hook.may_want(HookEvent::ToolResult)) {
            let Some(env) = hook.env(env, HookEvent::ToolResult) else { continue };
            details["result"] = result.as_str().into();
            match hook.start(&env, &HookEvent::ToolResult.with(&env, details.clone())) {
                Ok(ProgramOutput { failure: None, value: Value::String(text), .. }) if !text.trim().is_empty() => {
                    result = text
                }
                Ok(ProgramOutput { failure: None, .. }) => {}
                _ => return format!("The result is withheld, as the hook {} has failed.", hook.name),
            }
        }
        result
    }

    /// Asks each hook whether a write may be made. One that cannot be asked, or even read, says no.
    pub fn ask(&self, env: &Env, details: Value) -> Result<()> {
        let event = HookEvent::BeforeWrite.with(env, details);
        for hook in self.0.iter().filter(|hook| hook.may_want(HookEvent::BeforeWrite)) {
            let answer = match hook.env(env, HookEvent::BeforeWrite) {
                Some(env) => hook.run(&env, &event).map(drop),
                None => Err(Kind::Failed.error("it cannot make a write while it judges one")),
            };
            answer.map_err(|error| {
                let info = kit::text::command_line(["homeai", "hooks", "info", &hook.name]);
                let hint = format!("that write was not made; tell the user, who can look at it with `{info}`");
                Kind::Blocked.error(format!("blocked by the hook {}: {error}", hook.name)).hint(hint)
            })?;
        }
        Ok(())
    }

    /// Tells the hooks of something that has happened, and returns what they said or why they failed.
    /// None hears of what it has caused itself.
    pub fn tell(&self, env: &Env, event: HookEvent, details: Value) -> Vec<String> {
        let told = event.with(env, details);
        let remark = |hook: &Hook| {
            let said = hook.run(&hook.env(env, event)?, &told);
            let said = said.unwrap_or_else(|error| format!("failed: {error}"));
            (!said.is_empty()).then(|| format!("the hook {}: {said}", hook.name))
        };
        self.0.iter().filter(|hook| hook.events().is_ok_and(|it| it.contains(&event))).filter_map(remark).collect()
    }
}

impl Hook {
    fn identity(&self) -> (&str, Option<&PathBuf>, &HookSettings) {
        (&self.name, self.item.as_ref().and_then(|item| item.folder.as_ref()), &self.entry)
    }

    fn item(&self) -> Result<&Extension> {
        self.item.as_ref().ok_or_else(|| Kind::Failed.error("its folder or HOOK.md is missing"))
    }

    fn events(&self) -> Result<Vec<HookEvent>> {
        HookEvent::named(&self.item()?.manifest.as_ref().map_err(Clone::clone)?.events)
    }

    /// One that cannot be read may listen to anything.
    fn may_want(&self, event: HookEvent) -> bool {
        self.events().map_or(true, |events| events.contains(&event))
    }

    /// The environment in which the hook runs for `event`; `None` if this hook is already handling such an event.
    fn env(&self, env: &Env, event: HookEvent) -> Option<Env> {
        Some(env.for_caller(env.caller().in_hook(&self.name, event.name())?))
    }

    fn lacks(&self, env: &Env) -> Result<Vec<String>> {
        self.events()?;
        let (item, env, finder) = (self.item()?, with_variables(env, &self.entry.env)?, ProgramFinder::default());
        let mut lacks = item.manifest.as_ref().map_err(Clone::clone)?.requirements.unmet(&env, &finder);
        if item.folder.is_some() {
            lacks.extend(Programs::of(item)?.choose(&self.name, &[])?.0.missing_interpreter(&env, &finder));
        }
        lacks.dedup();
        Ok(lacks)
    }

    fn start(&self, env: &Env, event: &Value) -> Result<ProgramOutput> {
        if let Some(fault) = self.summary(env).standing.fault() {
            return Err(Kind::Failed.error(fault));
        }
        let (item, env) = (self.item()?, with_variables(env, &self.entry.env)?);
        let Some(folder) = &item.folder else {
            (self.name == logger::NAME).then(|| logger::log(&env, event)).transpose()?;
            return Ok(ProgramOutput { value: Value::Null, remarks: String::new(), failure: None });
        };
        let env = env.with("HOMEAI_HOOK_DIR", &folder.display().to_string());
        Programs::of(item)?.choose(&self.name, &[])?.0.notify(&env, event, self.time_limit())
    }

    /// Returns what it said.
    fn run(&self, env: &Env, event: &Value) -> Result<String> {
        let output = self.start(env, event)?;
        let said = [output.value.as_str().unwrap_or_default(), &output.remarks].join("\n");
        let said: String = said.trim().chars().take(LONGEST_REMARK).collect();
        match output.failure {
            Some(error) if said.is_empty() => Err(error),
            Some(error) => Err(Kind::Failed.error(format!("{said} ({error})"))),
            None => Ok(said),
        }
    }

    fn time_limit(&self) -> Duration {
        self.entry.timeout
    }

    /// Whether it can be used, and what it listens to. Nothing of it is run.
    pub fn summary(&self, env: &Env) -> HookSummary {
        let manifest = self.item.as_ref().and_then(|item| item.manifest.as_ref().ok());
        HookSummary {
            standing: ExtensionStatus::new(&self.name, self.item.as_ref(), self.entry.enabled, self.lacks(env)),
            events: manifest.map(|manifest| manifest.events.clone()).unwrap_or_default(),
            path: self.identity().1.cloned(),
            timeout_seconds: self.time_limit().as_secs_f64(),
        }
    }

    /// The text of its `HOOK.md`, under the frontmatter.
    pub fn documentation(&self) -> Option<&str> {
        Some(&self.item.as_ref()?.manifest.as_ref().ok()?.body)
    }

    /// Enables or disables it in the settings.
    pub fn switch(&mut self, settings: &Settings, is_on: bool) -> Result<()> {
        config::switch(settings, &["hooks", &self.name], "enabled", is_on)?;
        self.entry.enabled = is_on;
        Ok(())
    }
}
