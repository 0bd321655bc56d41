//! The `[safety]` table.

use kit::settings::{Settings, SettingsFile, SettingsTable};
use kit::{Kind, Result};
use language::names::closest;
use serde::Serialize;

use super::Globs;
use super::tables::{ENTITY_DOMAINS, EVERYDAY_COVERS};
use crate::{ScopeRule, State, id};

const CRITICAL_DOMAINS: &[&str] = &["lock", "alarm_control_panel", "cover"];

/// What needs a person's confirmation, and what is never done.
#[derive(Debug, Clone, Serialize)]
pub struct Rules {
    /// 0 and 1 confirm nothing, 2 every write, 3 critical ones.
    pub level: u8,
    /// Domains whose entities are critical.
    pub critical_domains: Vec<String>,
    /// Further critical entities.
    pub critical_entities: Globs,
    /// Classes of cover that are not critical although their domain is.
    pub everyday_covers: Vec<String>,
    /// Entities that nothing may reach. The lists of all settings files hold.
    pub blocked_entities: Globs,
    /// If not empty, the only entities that may be addressed.
    pub allowed_entities: Globs,
    /// Entities that the owner vouches for, with all that they reach.
    pub trusted_entities: Globs,
    /// Services that the owner vouches for.
    pub trusted_services: Globs,
    /// Whether the caller has a key. See [`Rules::for_key`].
    #[serde(skip)]
    pub(super) is_for_key: bool,
    /// Each agent's part of the house, with the agent's name. No edit may add to one.
    #[serde(skip)]
    pub(crate) agent_scopes: Vec<(String, ScopeRule)>,
}

kit::settings_table! {
    /// What needs confirmation, and what is never done. See [The guard](../guide/guard.md#settings).
    struct SafetySettings in "safety" {
        /// At 3, whatever is critical or unseen needs confirmation. At 2, every write does. At 1 and 0, nothing does.
        level: u8 = 3,
        /// The entities of these domains are critical. The default is `lock`, `alarm_control_panel` and `cover`.
        critical_domains: Option<Vec<String>>,
        /// These entities are critical too.
        critical_entities: Globs,
        /// Covers of these classes are not critical. The default is `blind`, `shade`, `curtain`, `awning` and
        /// `shutter`, or none if you set `critical_domains`.
        everyday_covers: Option<Vec<String>>,
        /// Nothing may reach these entities, at any level, even with `--force`.
        blocked_entities: Globs,
        /// If this is set, only these entities may be addressed, at any level.
        allowed_entities: Globs,
        /// These entities, and all that they reach, need no confirmation. The block list still holds.
        trusted_entities: Globs,
        /// These services, and all that they reach, need no confirmation. The block list still holds.
        trusted_services: Globs,
    }
}

impl Rules {
    /// Reads and checks the rules. Whatever could make them weaker than their author meant is an error.
    pub fn load(settings: &Settings) -> Result<Self> {
        settings.files().iter().try_for_each(refuse_strays)?;
        let mut rules = Self::of(settings.get()?)?;
        for file in settings.files().iter().skip(1) {
            let more = file.get::<SafetySettings>()?.blocked_entities.0;
            let new: Vec<_> = more.into_iter().filter(|glob| !rules.blocked_entities.0.contains(glob)).collect();
            rules.blocked_entities.0.extend(new);
        }
        Ok(rules)
    }

    fn of(table: SafetySettings) -> Result<Self> {
        let words = |given: Option<Vec<String>>, default: &[&str]| match given {
            Some(given) => given.iter().map(|word| word.trim().to_lowercase()).collect(),
            None => default.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>(),
        };
        // Whoever lists the critical domains means all of their entities.
        let everyday: &[&str] = if table.critical_domains.is_some() { &[] } else { EVERYDAY_COVERS };
        let rules = Self {
            level: table.level,
            critical_domains: words(table.critical_domains, CRITICAL_DOMAINS),
            critical_entities: table.critical_entities,
            everyday_covers: words(table.everyday_covers, everyday),
            blocked_entities: table.blocked_entities,
            allowed_entities: table.allowed_entities,
            trusted_entities: table.trusted_entities,
            trusted_services: table.trusted_services,
            is_for_key: false,
            agent_scopes: Vec::new(),
        };
        if rules.level > 3 {
            return Err(Kind::Usage.error("[safety] level must be 0, 1, 2 or 3").hint("3 confirms critical actions"));
        }
        for domain in rules.critical_domains.iter().filter(|domain| !ENTITY_DOMAINS.contains(&domain.as_str())) {
            let meant = closest(domain, ENTITY_DOMAINS.iter().copied());
            if !id::is_slug(domain) || !meant.is_empty() && !domain.contains("sensor") {
                return Err(Kind::Usage
                    .error(format!("[safety] critical_domains: {domain:?} is no domain"))
                    .candidates(meant));
            }
        }
        Ok(rules)
    }

    /// The rules at their strictest. A key's holder may have been talked into anything, so no setting that relaxes
    /// the guard as a whole holds for it, and the automations that listen to any entity are followed.
    pub(crate) fn for_key(&self) -> Self {
        let mut rules = Self { level: if self.level == 2 { 2 } else { 3 }, is_for_key: true, ..self.clone() };
        if !rules.critical_domains.iter().any(|domain| domain == "cover") {
            rules.everyday_covers.extend(EVERYDAY_COVERS.iter().map(|class| (*class).to_owned()));
        }
        rules.critical_domains.extend(CRITICAL_DOMAINS.iter().map(|domain| (*domain).to_owned()));
        rules
    }

    pub(super) fn is_everyday_cover(&self, state: &State) -> bool {
        state.domain() == "cover" && self.everyday_covers.iter().any(|class| Some(class.as_str()) == state.class())
    }
}

/// A line that is appended to the file lands in whichever table comes last, and only that table's tool would complain.
fn refuse_strays(file: &SettingsFile) -> Result<()> {
    let keys: Vec<_> = SafetySettings::SCHEMA.settings.iter().map(|setting| setting.key).collect();
    match file.tables_with(&keys).into_iter().find(|found| !matches!(found, ("safety", _) | ("logging", "level"))) {
        Some((table, key)) => Err(Kind::Usage
            .error(format!("{}: `{key}` stands under [{table}], where it guards nothing", file.path().display()))
            .hint("move that line under [safety]")),
        None => Ok(()),
    }
}

#[cfg(test)]
impl Rules {
    /// Rules for tests, from the `[safety]` table written as JSON.
    pub(crate) fn sample(table: serde_json::Value) -> Result<Self> {
        Self::of(serde_json::from_value(table).map_err(|error| Kind::Usage.error(error.to_string()))?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_slip_that_would_weaken_the_guard_is_an_error() {
        for table in [
            json!({"level": 4}),
            json!({"blocked_entites": []}),
            json!({"blocked_entities": "lock.front_door"}),
            json!({"blocked_entities": ["front door"]}),
            json!({"blocked_entities": ["lock"]}),
            json!({"blocked_entities": ["lock.front-door"]}),
            json!({"blocked_entities": ["lock.a, lock.b"]}),
            json!({"critical_entities": ["lock.[a"]}),
            json!({"critical_domains": ["locks"]}),
            json!({"critical_domains": ["lock.*"]}),
        ] {
            assert!(Rules::sample(table.clone()).is_err(), "{table}");
        }
    }

    #[test]
    fn a_rule_under_another_table_is_an_error() {
        let load = |text: &str| {
            let home = tempfile::tempdir().unwrap();
            kit::store::replace(&home.path().join(kit::settings::OWN_FILE), text.as_bytes()).unwrap();
            Rules::load(&Settings::load(kit::env::Env::at(home.path())).unwrap())
        };
        for text in
            ["[speech]\nlevel = 2", "[logging]\nlevel = 'INFO'\nblocked_entities = []", "[[server.x]]\nlevel = 2"]
        {
            assert!(load(text).unwrap_err().message.contains("guards nothing"), "{text}");
        }
        assert_eq!(load("[logging]\nlevel = 'INFO'\n[safety]\nlevel = 2").unwrap().level, 2);
    }

    #[test]
    fn blinds_are_everyday_unless_the_file_lists_the_domains() {
        let blind = State::sample("cover.a", "open", json!({"device_class": "blind"}));
        let is_everyday = |table| Rules::sample(table).unwrap().is_everyday_cover(&blind);
        assert!(is_everyday(json!({})));
        assert!(!is_everyday(json!({"critical_domains": [" Cover"]})));
    }
}
