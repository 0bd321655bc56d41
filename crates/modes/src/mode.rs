//! The mode and the overrides, as `active-mode.json` holds them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use kit::env::Env;
use kit::{Result, store};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Category;

/// Which requests may go to the cloud.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Nothing.
    #[default]
    Private,
    /// Search, coding, reasoning and translation.
    Auto,
    /// All that is not sensitive.
    Public,
}

/// Where a request is answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    /// By the model in the home.
    #[serde(alias = "private")]
    Local,
    /// By the provider's.
    #[serde(alias = "public")]
    Cloud,
}

/// The cloud provider whose model answers the requests that leave the home.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Claude.
    #[default]
    Anthropic,
    /// GPT.
    OpenAi,
}

/// What decides where one category goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The mode.
    Mode,
    /// The user's override.
    Override,
    /// The mode, as `private` has suspended an override that would send it out.
    Suspended,
}

/// The file's contents. Its default is private.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    mode: Mode,
    /// The cloud provider whose model answers the requests that leave the home.
    #[serde(rename = "cloud_provider", alias = "provider")]
    pub provider: Provider,
    /// `private` or `public`, by category. Other programs' categories stay as they are.
    overrides: BTreeMap<String, Value>,
    /// The overrides that have been set since the mode became private, which are the only ones that send anything
    /// out in it. So a dashboard that writes nothing but `mode` suspends the others too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    set_while_private: Vec<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

fn path(env: &Env) -> PathBuf {
    env.data_dir().join("active-mode.json")
}

/// Where the file is moved to if the mode has to become private and nothing can be written.
fn suspended_path(env: &Env) -> PathBuf {
    env.data_dir().join("active-mode.suspended")
}

impl Policy {
    /// The policy in force.
    pub fn read(env: &Env) -> Result<Self> {
        if let Some(policy) = store::read(&path(env))? {
            return Ok(policy);
        }
        let mut policy: Self = store::read(&suspended_path(env))?.unwrap_or_default();
        policy.set_mode(Mode::Private);
        Ok(policy)
    }

    /// Changes the policy, and returns it as it then is. Going private works on a full disk too.
    pub fn update(env: &Env, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<Self> {
        let (path, suspended) = (path(env), suspended_path(env));
        let _lock = store::lock(&path)?;
        let mut policy = Self::read(env)?;
        let mut private = policy.clone();
        private.set_mode(Mode::Private);
        change(&mut policy)?;
        match store::rewrite(&path, &policy) {
            // A file that stays behind is read only while the other is missing, and then means private.
            Ok(()) => _ = fs::remove_file(suspended),
            // Renaming needs no free space. It keeps the overrides, and every program takes no file to mean private.
            Err(error) if policy == private => {
                if path.exists() {
                    fs::rename(path, suspended).map_err(|_| error)?;
                }
            }
            Err(error) => return Err(error),
        }
        Ok(policy)
    }

    /// The mode.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Sets the mode. Going private, even again, suspends the overrides that send something out.
    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        self.set_while_private.clear();
    }

    /// Sets a category's override, or takes it away.
    pub fn set_override(&mut self, category: Category, destination: Option<Destination>) {
        let name = category.to_string();
        self.overrides.retain(|key, _| key.parse() != Ok(category));
        self.set_while_private.retain(|key| *key != name);
        if destination == Some(Destination::Cloud) && self.mode == Mode::Private {
            self.set_while_private.push(name.clone());
        }
        self.overrides
            .extend(destination.map(|to| (name, if to == Destination::Cloud { "public" } else { "private" }.into())));
    }

    /// Where a category goes, and what decides that.
    pub fn rule(&self, category: Category) -> (Destination, Rule) {
        let given = self.overrides.iter().filter(|(key, _)| key.parse() == Ok(category));
        let mut given =
            given.map(|(_, value)| Destination::deserialize(value).unwrap_or(Destination::Local)).peekable();
        if given.peek().is_some() {
            return match given.all(|to| to == Destination::Cloud) {
                false => (Destination::Local, Rule::Override),
                true if self.mode == Mode::Private && !self.set_while_private.contains(&category.to_string()) => {
                    (Destination::Local, Rule::Suspended)
                }
                true => (Destination::Cloud, Rule::Override),
            };
        }
        let leaves =
            self.mode == Mode::Public && !category.is_sensitive() || self.mode == Mode::Auto && category.is_demanding();
        (if leaves { Destination::Cloud } else { Destination::Local }, Rule::Mode)
    }

    /// Whether it sends out anything that `other` does not, now or in a later mode, or sends it to another provider.
    pub fn is_looser_than(&self, other: &Self) -> bool {
        let opens = |new: &Self, old: &Self| {
            new.leaving().iter().any(|category| new.provider != old.provider || !old.leaving().contains(category))
        };
        let public = |policy: &Self| Self { mode: Mode::Public, ..policy.clone() };
        opens(self, other) || opens(&public(self), &public(other))
    }

    /// The categories that leave.
    pub fn leaving(&self) -> Vec<Category> {
        Category::ALL.into_iter().filter(|category| self.rule(*category).0 == Destination::Cloud).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Category::{Coding, Health, Reasoning, Search, Translation};

    #[test]
    fn the_modes() {
        let mut policy = Policy::default();
        assert_eq!(policy.leaving(), []);
        policy.set_mode(Mode::Auto);
        assert_eq!(policy.leaving(), [Search, Coding, Reasoning, Translation]);
        policy.set_mode(Mode::Public);
        assert_eq!(policy.leaving(), Category::ALL[4..]);
    }

    #[test]
    fn going_private_suspends_overrides_until_the_mode_changes_or_they_are_set_again() {
        let mut policy = Policy::default();
        policy.set_override(Coding, Some(Destination::Cloud));
        policy.set_override(Health, Some(Destination::Cloud));
        assert_eq!(policy.leaving(), [Health, Coding]);
        policy.set_mode(Mode::Private);
        assert_eq!((policy.leaving(), policy.rule(Coding).1), (vec![], Rule::Suspended));
        policy.set_override(Coding, Some(Destination::Cloud));
        assert_eq!(policy.leaving(), [Coding]);
        policy.set_override(Search, Some(Destination::Local));
        policy.set_mode(Mode::Auto);
        assert_eq!(policy.leaving(), [Health, Coding, Reasoning, Translation]);
    }

    #[test]
    fn another_programs_file_errs_towards_local() {
        let leaving = |text: &str| serde_json::from_str::<Policy>(text).unwrap().leaving();
        assert_eq!(leaving(r#"{"mode": "private", "overrides": {"coding": "public"}}"#), []);
        assert_eq!(
            leaving(r#"{"mode": "auto", "overrides": {"web_search": "private", "coding": 7, "x": "public"}}"#),
            [Reasoning, Translation]
        );
    }
}
