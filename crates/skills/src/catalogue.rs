//! The skills as one agent sees them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, Result};
use serde::Serialize;
use serde_json::Value;

use crate::config::{SkillsSettings, with_variables};
use crate::discovery::{self, SearchFolders};
use crate::program::{ProgramOutput, Programs};
use crate::requirements::ProgramFinder;
use crate::{Extension, ExtensionSource, Manifest, SKILL_FILE};

/// Whether a skill or a hook can be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtensionState {
    /// It can.
    Ready,
    /// It is switched off.
    Disabled,
    /// Something that it requires is missing.
    Lacking,
    /// Its files or its settings cannot be read.
    Broken,
}

/// A skill or a hook, as it is listed.
#[derive(Debug, Serialize)]
pub struct ExtensionStatus {
    /// Its folder's name.
    pub name: String,
    /// Where it comes from; `None` for an enabled hook that is nowhere.
    pub source: Option<ExtensionSource>,
    /// Whether it can be used.
    pub state: ExtensionState,
    /// Whether the settings have it switched on.
    pub enabled: bool,
    /// Its unmet requirements.
    pub lacks: Vec<String>,
    /// What it is for.
    pub description: String,
    /// Why it is broken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl ExtensionStatus {
    pub(crate) fn new(name: &str, item: Option<&Extension>, enabled: bool, lacks: Result<Vec<String>>) -> Self {
        let state = match &lacks {
            Err(_) => ExtensionState::Broken,
            Ok(_) if !enabled => ExtensionState::Disabled,
            Ok(lacks) if lacks.is_empty() => ExtensionState::Ready,
            Ok(_) => ExtensionState::Lacking,
        };
        let manifest = item.and_then(|item| item.manifest.as_ref().ok());
        Self {
            name: name.to_owned(),
            source: item.map(|item| item.source),
            state,
            enabled,
            problem: lacks.as_ref().err().map(|error| error.message.clone()),
            lacks: lacks.unwrap_or_default(),
            description: manifest.map(|manifest| manifest.description.clone()).unwrap_or_default(),
        }
    }

    /// What keeps it from working, whether or not it is enabled.
    pub fn fault(&self) -> Option<String> {
        self.problem.clone().or_else(|| (!self.lacks.is_empty()).then(|| format!("it lacks {}", self.lacks.join(", "))))
    }
}

/// The skills in force for one agent.
pub struct SkillCatalogue {
    items: Vec<Extension>,
    folders: Vec<(ExtensionSource, PathBuf)>,
    config: SkillsSettings,
    /// The tables of the files that are not in force. What they disable stays disabled.
    others: Vec<SkillsSettings>,
    agent: Option<String>,
    env: Env,
    finder: ProgramFinder,
}

impl SkillCatalogue {
    /// Reads the settings and the folders.
    pub fn load(settings: &Settings, agent: Option<&str>) -> Result<Self> {
        let (config, env): (SkillsSettings, _) = (settings.get()?, settings.env().clone());
        let others = settings.files().iter().skip(1).map(|file| file.get()).collect::<Result<_>>()?;
        let is_allowed = |name| config.allow_bundled.as_ref().is_none_or(|names| names.iter().any(|it| it == name));
        let bundled = crate::bundled().filter(|(name, _)| is_allowed(*name)).collect();
        let folders = SearchFolders { file: SKILL_FILE, folders: config.folders("skills", &env, agent), bundled };
        let (items, agent, finder) = (folders.all(), agent.map(Into::into), ProgramFinder::default());
        Ok(Self { items, folders: folders.folders, config, others, agent, env, finder })
    }

    /// Every skill, sorted by name.
    pub fn items(&self) -> &[Extension] {
        &self.items
    }

    /// The skill of this name.
    pub fn find(&self, name: &str) -> Result<&Extension> {
        discovery::find(&self.items, name, "skill", "skill-ctl list")
    }

    /// The folder that takes new skills: the workspace's, or the one that all agents share.
    pub fn destination(&self, is_workspace: bool) -> &Path {
        &self.folders[usize::from(!is_workspace)].1
    }

    /// Whether a skill can be used, and what it lacks.
    pub fn standing(&self, item: &Extension) -> ExtensionStatus {
        let is_enabled = |config: &SkillsSettings| config.is_enabled(&item.name, self.agent.as_deref());
        let enabled = is_enabled(&self.config) && self.others.iter().all(is_enabled);
        let lacks = item.manifest.as_ref().map_err(Clone::clone).and_then(|manifest| {
            let configured = self.configured(item, manifest)?;
            let env = configured.as_ref().unwrap_or(&self.env);
            let mut lacks = manifest.requirements.unmet(env, &self.finder);
            let interpreter = Programs::of(item)?.missing_interpreter(env, &self.finder);
            lacks.extend(interpreter.filter(|name| !lacks.contains(name)));
            Ok(lacks)
        });
        ExtensionStatus::new(&item.name, Some(item), enabled, lacks)
    }

    /// The files that [`run`](Self::run) can start, within the skill's folder.
    pub fn programs(&self, item: &Extension) -> Result<Vec<String>> {
        Ok(Programs::of(item)?.names())
    }

    /// Runs a skill. `words` name its script, tool or action where it has several, and then give the arguments.
    pub fn run(&self, item: &Extension, words: &[String], limit: Duration) -> Result<ProgramOutput> {
        let (standing, manifest, name) = (self.standing(item), item.manifest.clone()?, &item.name);
        if !standing.enabled {
            return Err(Kind::Blocked.error(format!("blocked: the skill {name} is disabled")).hint("tell the user"));
        }
        let env = self.configured(item, &manifest)?.unwrap_or_else(|| self.env.clone());
        let describe = kit::text::command_line(["skill-ctl", "describe", name]);
        if let Some(fault) = standing.fault() {
            return Err(Kind::Failed.error(format!("{name} cannot run: {fault}")).hint(describe));
        }
        let config = self.config.entries.get(name).map(|entry| entry.config.clone()).unwrap_or_default();
        let env = env.with("HOMEAI_SKILL_CONFIG", &Value::Object(config).to_string());
        let env = env.with("HOMEAI_SKILL_DIR", &item.folder.clone().unwrap_or_default().display().to_string());
        let programs = Programs::of(item)?;
        let (program, words) = programs.choose(name, words).map_err(|error| error.hint(describe))?;
        program.call(&env, words, limit).map_err(|error| error.about(name))
    }

    /// The environment of a skill that has settings.
    fn configured(&self, item: &Extension, manifest: &Manifest) -> Result<Option<Env>> {
        let Some(entry) = self.config.entries.get(&item.name) else { return Ok(None) };
        let key_variable = manifest.key_variable.clone().unwrap_or_else(|| "SKILL_API_KEY".into());
        with_variables(&self.env, entry.env.iter().chain(entry.api_key.iter().map(|key| (&key_variable, key))))
            .map(Some)
    }
}
