//! The layers of the `[policy]` table, and their verdict on a command.

use std::collections::BTreeMap;

use access::Caller;
use hass::guard::{Forbidden, Globs};
use hass::{CallerScope, ScopeRule};
use kit::keys::KeyStore;
use kit::settings::{SettingValue, Settings};
use kit::{Kind, Result};
use serde::{Deserialize, Serialize};

use super::keys;
use super::pattern::Pattern;
use crate::context::{Entry, Tool, Tools};
use crate::table::{Effect, Trait};

/// The rules that apply to one caller. A command has to pass all of them, so one rule cannot loosen another.
pub struct Policy {
    layers: Vec<Layer>,
    is_model: bool,
    is_keyed: bool,
    tools: Tools,
}

/// Whether a command may run, and what decides that.
#[derive(Debug, Serialize)]
pub struct Verdict {
    /// Whether it may.
    pub allowed: bool,
    /// The rule, in words.
    pub rule: String,
}

kit::settings_table! {
    /// Which commands a caller may run. See [Policy](../guide/policy.md).
    struct PolicySettings in "policy" {
        /// A ready-made set of allowed commands: `"full"`, `"household"`, `"read-only"` or `"minimal"`.
        profile: Option<Profile>,
        /// The commands that are allowed, in addition to those of the profile.
        allow: Option<Vec<String>>,
        /// The commands that are refused, even if they are also allowed.
        deny: Vec<String>,
        /// In an agent's table, the entities that it can see and move. All others do not exist for it.
        entities: Option<Globs>,
        /// In an agent's table, the areas and floors whose entities it can see and move, besides `entities`.
        areas: Option<Vec<String>>,
        /// In an agent's table, whether it has only the entities that are exposed to Assist.
        only_exposed: bool,
        /// In the table of a key's agent, whether it may read personal and sensitive memories and the notes.
        share_private: bool,
        /// Further rules for one agent, as `[policy.agents.NAME]`. Such a table takes these same keys.
        agents: BTreeMap<String, PolicySettings>,
        /// Further rules for one provider or model, as `[policy.providers.NAME]`. Such a table takes these same keys.
        providers: BTreeMap<String, PolicySettings>,
    }
}

/// One table's own rules.
struct Layer {
    name: String,
    profile: Option<Profile>,
    allow: Option<Vec<Pattern>>,
    deny: Vec<Pattern>,
    scope: ScopeRule,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Profile {
    Full,
    Household,
    #[serde(alias = "readonly", alias = "read_only")]
    ReadOnly,
    Minimal,
    /// What a key has by default. No table names it.
    #[serde(skip_deserializing)]
    Key,
}

impl SettingValue for Profile {
    fn type_name() -> String {
        "text".into()
    }
}

impl Profile {
    fn covers(self, tool: &Tool, entry: &Entry, tools: Tools) -> bool {
        let patterns: &[&str] = match self {
            Self::Full => &["*"],
            Self::Household => &["group:home", "group:time", "group:memory", "group:assistant"],
            Self::ReadOnly => &["group:read"],
            Self::Minimal => &[],
            Self::Key => return keys::is_default_for_key(tool, entry),
        };
        patterns.iter().flat_map(|text| Pattern::parse(text, tools)).any(|it| it.covers(tool, entry))
    }
}

impl Layer {
    /// `None` if it says nothing of the command.
    fn judge(&self, tool: &Tool, entry: &Entry, tools: Tools) -> Option<(bool, String)> {
        let first = |list: &[Pattern]| list.iter().find(|it| it.covers(tool, entry)).map(|it| it.text.clone());
        match (first(&self.deny), self.allow.as_deref().map(first), self.profile) {
            (Some(denied), ..) => Some((false, format!("denies {denied:?}"))),
            (_, Some(Some(allowed)), _) => Some((true, format!("allows {allowed:?}"))),
            (_, _, Some(Profile::Key)) if keys::is_default_for_key(tool, entry) => {
                Some((true, "is a key, which has it".into()))
            }
            (_, _, Some(Profile::Key)) => Some((false, "is a key, which has it only if `allow` names it".into())),
            (_, _, Some(profile)) => {
                Some((profile.covers(tool, entry, tools), format!("has the profile {}", output::word(profile))))
            }
            (_, Some(None), None) => Some((false, "allows only other commands".into())),
            (_, None, None) => None,
        }
    }
}

impl Layer {
    /// The layer that holds a key to its default and to what its own tables allow. No other table can widen that.
    fn of_key(key: &str, layers: &mut [Self], tools: Tools) -> Self {
        let (name, mut allow) = (format!("policy.agents.{key}"), Vec::new());
        for own in layers.iter_mut().filter(|layer| layer.name.eq_ignore_ascii_case(&name)) {
            let Some(patterns) = &own.allow else { continue };
            allow.extend(patterns.iter().cloned());
            // A list that names only further commands adds them. One that names a default command is complete.
            let mut defaults = tools.commands().filter(|(tool, entry)| keys::is_default_for_key(tool, entry));
            let is_complete = defaults.any(|(tool, entry)| patterns.iter().any(|it| it.covers(tool, entry)));
            if !is_complete && !patterns.is_empty() {
                own.profile.get_or_insert(Profile::Key);
            }
        }
        let scope = PolicySettings::default().scope();
        Self { name, profile: Some(Profile::Key), allow: Some(allow), deny: Vec::new(), scope }
    }
}

impl PolicySettings {
    fn scope(&self) -> ScopeRule {
        ScopeRule { entities: self.entities.clone(), areas: self.areas.clone(), only_exposed: self.only_exposed }
    }

    /// The names of the agents' tables and of the providers', at any depth.
    fn names(&self, agents: &mut Vec<String>, providers: &mut Vec<String>) {
        agents.extend(self.agents.keys().cloned());
        providers.extend(self.providers.keys().cloned());
        self.agents.values().chain(self.providers.values()).for_each(|layer| layer.names(agents, providers));
    }

    /// This table and those within it that are about `caller`. The patterns of the others are checked too.
    fn layers(&self, name: &str, caller: &Caller, tools: Tools) -> Result<Vec<Layer>, String> {
        let patterns = |texts: &[String]| {
            let parsed: Result<Vec<_>, _> = texts.iter().map(|text| Pattern::parse(text, tools)).collect();
            parsed.map_err(|problem| format!("[{name}]: {problem}"))
        };
        let (allow, deny) = (self.allow.as_deref().map(patterns).transpose()?, patterns(&self.deny)?);
        let mut layers = vec![Layer { name: name.to_owned(), profile: self.profile, allow, deny, scope: self.scope() }];

        let agents: Vec<&str> = caller.agents().iter().chain(caller.keys()).map(String::as_str).collect();
        let providers: Vec<&str> = caller.models().iter().flat_map(|model| [model, provider_of(model)]).collect();
        for (key, tables, own) in [("agents", &self.agents, agents), ("providers", &self.providers, providers)] {
            for (whose, table) in tables {
                let inner = table.layers(&format!("{name}.{key}.{whose}"), caller, tools)?;
                if own.iter().any(|own| own.eq_ignore_ascii_case(whose)) {
                    layers.extend(inner);
                }
            }
        }
        Ok(layers)
    }
}

impl Policy {
    /// The rules for `caller`. The rules of every settings file apply, because a variable can change which file is used.
    pub fn load(settings: &Settings, caller: &Caller, tools: Tools) -> Result<Self> {
        let mut layers = Vec::new();
        for file in settings.files() {
            let table = file.get::<PolicySettings>()?;
            let found = match table.scope().is_whole_house() && !table.share_private {
                true => table.layers("policy", caller, tools),
                false => {
                    Err("entities, areas, only_exposed and share_private belong under [policy.agents.NAME]".into())
                }
            };
            layers.extend(found.map_err(|problem| Kind::Usage.error(problem).about(file.path().display()))?);
        }
        for key in caller.keys() {
            // Its jobs, its routines and its open requests end with it.
            if !KeyStore::of(settings.env()).has(key)? {
                return Err(Kind::Blocked.error(format!("blocked: the key {key} has been removed")));
            }
            let layer = Layer::of_key(key, &mut layers, tools);
            layers.push(layer);
        }
        Ok(Self { layers, is_model: caller.is_model(), is_keyed: caller.key().is_some(), tools })
    }

    /// The caller's part of the house.
    pub fn scope(&self) -> CallerScope {
        self.layers.iter().map(|layer| layer.scope.clone()).collect()
    }

    /// Whether the caller may do less than the owner.
    pub(super) fn is_narrowed(&self) -> bool {
        self.is_model || self.layers.iter().any(|layer| layer.name != "policy")
    }

    /// The services that a command of the `running` tool may not call, because the command that stands for them is denied.
    ///
    /// A command that `deny` names is forbidden by every route. One that is merely not allowed is forbidden to its own
    /// tool's other commands, and only on what is critical: allowing `off` does not allow `unlock`.
    pub(crate) fn forbidden_actions(&self, running: Option<&Tool>) -> Vec<Forbidden> {
        let mut forbidden = Vec::new();
        for (tool, entry) in self.tools.commands().filter(|(_, entry)| !entry.performs.is_empty()) {
            let Verdict { allowed: false, rule } = self.judge(tool, entry) else { continue };
            let mut denials = self.layers.iter().flat_map(|layer| &layer.deny);
            let is_named = denials.any(|pattern| pattern.names_a_command() && pattern.covers(tool, entry));
            if is_named || running.is_some_and(|running| running.name == tool.name) {
                let reason = format!("that is what `{} {}` does, and {rule}", tool.name, entry.name);
                let forbid = |service| Forbidden { service, is_only_if_critical: !is_named, reason: reason.clone() };
                forbidden.extend(entry.performs.iter().copied().map(forbid));
            }
        }
        forbidden
    }

    /// Whether a command may run.
    pub fn judge(&self, tool: &Tool, entry: &Entry) -> Verdict {
        if self.is_model && matches!(entry.effect, Effect::SetsUp | Effect::Serves | Effect::Streams) {
            return Verdict { allowed: false, rule: "a model may not run set-up, server or streaming commands".into() };
        }
        if self.is_keyed && tool.has(entry, Trait::OpenToKeys) {
            return Verdict { allowed: true, rule: "every key has it".into() };
        }
        if self.is_keyed && keys::is_never_allowed(tool, entry) {
            let rule = "a key cannot reach the files, settings or programs of the daemon's machine".into();
            return Verdict { allowed: false, rule };
        }
        if tool.has(entry, Trait::ShowsWholeHouse) && !self.scope().is_whole_house() {
            return Verdict { allowed: false, rule: "it shows the whole house, and this agent has only a part".into() };
        }
        if tool.has(entry, Trait::OnlyTightens) && !self.is_keyed {
            return Verdict { allowed: true, rule: "anyone may go private".into() };
        }
        let said = self.layers.iter().filter_map(|layer| Some((&layer.name, layer.judge(tool, entry, self.tools)?)));
        match said.rev().min_by_key(|(_, (allowed, _))| *allowed) {
            Some((name, (allowed, what))) => Verdict { allowed, rule: format!("[{name}] {what}") },
            None => Verdict { allowed: true, rule: "no rule applies to it".into() },
        }
    }
}

/// Every table that gives only a part of the house, with the name of its agent or provider.
pub fn agent_scopes(settings: &Settings) -> Result<Vec<(String, ScopeRule)>> {
    let mut scopes = Vec::new();
    for file in settings.files() {
        let mut open = vec![file.get::<PolicySettings>()?];
        while let Some(table) = open.pop() {
            for (name, inner) in table.agents.into_iter().chain(table.providers) {
                scopes.push((name, inner.scope()));
                open.push(inner);
            }
        }
    }
    scopes.retain(|(_, scope)| !scope.is_whole_house());
    Ok(scopes)
}

/// The caller behind the key `name`, narrowed by what its client says about itself.
pub fn caller_of_key(settings: &Settings, name: &str, claimed: &Caller) -> Result<Caller> {
    let tables = settings.get::<PolicySettings>()?.agents;
    let shares_private = tables.iter().any(|(whose, table)| whose.eq_ignore_ascii_case(name) && table.share_private);
    let caller = Caller::of_key(name, claimed);
    Ok(if shares_private { caller } else { caller.for_cloud() })
}

/// A remark for the caller's agent and for its model, if no table is about it: the name may be mistyped.
pub fn unknown_names(settings: &Settings, caller: &Caller) -> Result<Vec<String>> {
    let (mut agents, mut providers) = (Vec::new(), Vec::new());
    for file in settings.files() {
        file.get::<PolicySettings>()?.names(&mut agents, &mut providers);
    }
    let remark = |(key, name, known): (&str, Option<&str>, Vec<String>)| {
        let name = name?;
        let is_meant = |known: &String| [name, provider_of(name)].iter().any(|own| own.eq_ignore_ascii_case(known));
        let closest = language::names::closest(name, known.iter().map(String::as_str));
        let others = match (&closest[..], &known[..]) {
            ([closest, ..], _) => format!("; did you mean {closest}?"),
            (_, []) => String::new(),
            _ => format!("; there is one for {}", kit::text::some_of(&known, 12)),
        };
        (!known.iter().any(is_meant)).then(|| format!("[policy.{key}] has no table for {name}{others}"))
    };
    Ok([("agents", caller.agent(), agents), ("providers", caller.model(), providers)]
        .into_iter()
        .filter_map(remark)
        .collect())
}

fn provider_of(model: &str) -> &str {
    model.split_once('/').map_or(model, |(provider, _)| provider)
}
