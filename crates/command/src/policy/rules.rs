//! The layers of the `[policy]` table, and their verdict on a command.

use std::collections::BTreeMap;

use access::Caller;
use hass::guard::Forbidden;
use kit::settings::{SettingValue, Settings};
use kit::{Kind, Result};
use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use crate::context::{Entry, Tool, Tools};
use crate::table::{Effect, Trait};

/// The rules that apply to one caller. A command has to pass all of them, so one rule cannot loosen another.
pub struct Policy {
    layers: Vec<Layer>,
    is_model: bool,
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
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Profile {
    Full,
    Household,
    #[serde(alias = "readonly", alias = "read_only")]
    ReadOnly,
    Minimal,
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
            (_, _, Some(profile)) => {
                Some((profile.covers(tool, entry, tools), format!("has the profile {}", output::word(profile))))
            }
            (_, Some(None), None) => Some((false, "allows only other commands".into())),
            (_, None, None) => None,
        }
    }
}

impl PolicySettings {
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
        let mut layers = vec![Layer { name: name.to_owned(), profile: self.profile, allow, deny }];

        let agents: Vec<&str> = caller.agents().iter().map(String::as_str).collect();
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
            let found = file.get::<PolicySettings>()?.layers("policy", caller, tools);
            layers.extend(found.map_err(|problem| Kind::Usage.error(problem).about(file.path().display()))?);
        }
        Ok(Self { layers, is_model: caller.is_model(), tools })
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
        if tool.has(entry, Trait::OnlyTightens) {
            return Verdict { allowed: true, rule: "anyone may go private".into() };
        }
        let said = self.layers.iter().filter_map(|layer| Some((&layer.name, layer.judge(tool, entry, self.tools)?)));
        match said.rev().min_by_key(|(_, (allowed, _))| *allowed) {
            Some((name, (allowed, what))) => Verdict { allowed, rule: format!("[{name}] {what}") },
            None => Verdict { allowed: true, rule: "no rule applies to it".into() },
        }
    }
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
