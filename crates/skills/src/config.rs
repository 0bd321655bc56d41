//! The `[skills]` table, and switching skills and hooks on and off in the settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::secret::Secret;
use kit::settings::{self, OWN_FILE, Settings};
use kit::{Kind, Result, store};
use serde_json::{Map, Value};
use toml_edit::{Item, Table, TableLike};

use crate::ExtensionSource;

kit::settings_table! {
    /// Where skills and hooks are found. See [Skills](../guide/skills.md#settings).
    pub(crate) struct SkillsSettings in "skills" {
        /// The workspace whose `skills/` and `hooks/` come first. The default is `~/.openclaw/workspace`.
        workspace: Option<String>,
        /// Further folders of skills and hooks.
        extra_dirs: Vec<String>,
        /// The bundled skills that may be used. The default is all of them.
        pub allow_bundled: Option<Vec<String>>,
        /// The settings of each skill, as below.
        pub entries: BTreeMap<String, SkillSettings>,
        /// The settings of each agent, as below.
        agents: BTreeMap<String, AgentSkillSettings>,
    }
}

kit::settings_table! {
    /// The settings of one skill.
    pub(crate) struct SkillSettings in "skills.entries.NAME" {
        /// Whether the skill may be used.
        enabled: bool = true,
        /// A key that is passed in the variable that the skill's `primaryEnv` names, or else in `SKILL_API_KEY`.
        pub api_key: Option<Secret>,
        /// Variables for the skill's scripts.
        pub env: Variables,
        /// Values that are passed as JSON in `HOMEAI_SKILL_CONFIG`.
        pub config: Map<String, Value>,
    }
}

kit::settings_table! {
    /// These apply when the caller's `HOMEAI_AGENT` is NAME.
    struct AgentSkillSettings in "skills.agents.NAME" {
        /// The agent's own workspace.
        workspace: Option<String>,
        /// Switches skills on or off for this agent, such as `{ weather = false }`.
        enabled: BTreeMap<String, bool>,
    }
}

/// The variables that the settings give a skill or a hook.
pub(crate) type Variables = BTreeMap<String, Secret>;

impl SkillsSettings {
    fn agent(&self, name: Option<&str>) -> Option<&AgentSkillSettings> {
        self.agents.iter().find(|(own, _)| name.is_some_and(|name| own.eq_ignore_ascii_case(name))).map(|(_, it)| it)
    }

    pub fn is_enabled(&self, skill: &str, agent: Option<&str>) -> bool {
        let for_agent = self.agent(agent).and_then(|agent| agent.enabled.get(skill).copied());
        for_agent.or_else(|| Some(self.entries.get(skill)?.enabled)).unwrap_or(true)
    }

    /// The folders that hold `kind`, `skills` or `hooks`. The first of each source takes new ones.
    pub fn folders(&self, kind: &str, env: &Env, agent: Option<&str>) -> Vec<(ExtensionSource, PathBuf)> {
        // Cron and agents start anywhere, so a relative folder cannot be relative to where they stand.
        let place = |folder: &str| env.expand_from_home(folder);
        let workspace = self.agent(agent).and_then(|agent| agent.workspace.as_deref()).or(self.workspace.as_deref());
        let usual = [
            (ExtensionSource::Workspace, workspace.unwrap_or(".openclaw/workspace")),
            (ExtensionSource::Managed, ".openclaw"),
            (ExtensionSource::Managed, ".agents"),
        ];
        let extra = self.extra_dirs.iter().map(|folder| (ExtensionSource::Extra, place(folder)));
        usual.into_iter().map(|(source, folder)| (source, place(folder).join(kind))).chain(extra).collect()
    }
}

/// `env` with configured variables. Those that say who is calling, and under which settings, cannot be among them.
pub(crate) fn with_variables<'a>(
    env: &Env,
    variables: impl IntoIterator<Item = (&'a String, &'a Secret)>,
) -> Result<Env> {
    variables.into_iter().try_fold(env.clone(), |env, (name, value)| {
        let is_ours =
            name.starts_with("HOMEAI_") || ["HOME", "HA_CTL_CONFIG", access::Caller::SHELL].contains(&&**name);
        if is_ours || name.is_empty() || name.contains(['=', '\0']) {
            let hint = "take it out of the settings: a skill or a hook always runs as its caller";
            return Err(Kind::Usage.error(format!("the variable {name:?} cannot be set")).hint(hint));
        }
        Ok(env.with(name, value.expose()))
    })
}

/// Enables or disables a skill, for one agent or for all. Returns the file in force.
pub fn switch_skill(settings: &Settings, name: &str, agent: Option<&str>, is_on: bool) -> Result<PathBuf> {
    match agent {
        Some(agent) => {
            let known = settings.get::<SkillsSettings>()?.agents.into_keys().find(|it| it.eq_ignore_ascii_case(agent));
            switch(settings, &["skills", "agents", known.as_deref().unwrap_or(agent), "enabled"], name, is_on)
        }
        None => switch(settings, &["skills", "entries", name], "enabled", is_on),
    }
}

/// Sets `key` in the file in force, and in every other that has it, as they all hold. Returns the former.
pub(crate) fn switch(settings: &Settings, tables: &[&str], key: &str, is_on: bool) -> Result<PathBuf> {
    let in_force = settings.files().first().map_or_else(|| settings.env().home().join(OWN_FILE), |it| it.path().into());
    for file in settings.files().iter().skip(1) {
        let document = settings::document(file.path())?;
        if tables.iter().chain([&key]).try_fold(document.as_item(), |item, key| item.get(key)).is_some() {
            set(file.path(), tables, key, is_on)?;
        }
    }
    set(&in_force, tables, key, is_on).map(|()| in_force)
}

fn set(path: &Path, tables: &[&str], key: &str, is_on: bool) -> Result<()> {
    let _lock = store::lock(path)?;
    let mut document = settings::document(path)?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in tables {
        if !table.contains_key(name) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(name, Item::Table(new));
        }
        let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
        table = inner.ok_or_else(|| Kind::Usage.error(format!("{}: `{name}` is not a table", path.display())))?;
    }
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(value) => *value.decor_mut() = std::mem::replace(value, is_on.into()).decor().clone(),
        None => drop(table.insert(key, toml_edit::value(is_on))),
    }
    store::replace(path, document.to_string().as_bytes())
}
