//! On whose behalf a command runs.

use std::collections::BTreeMap;

use kit::env::Env;

/// The caller, as the environment tells it. So it carries over to skills, hooks and detached routines.
///
/// Each of these variables only ever takes something away, as a model may be able to set variables.
#[derive(Debug, Clone, Copy)]
pub struct Caller<'a> {
    /// The agent's name.
    pub agent: Option<&'a str>,
    /// Its model, as `PROVIDER/NAME` or `PROVIDER`.
    pub model: Option<&'a str>,
    /// Whether what is printed may leave the home.
    pub is_cloud: bool,
    /// Whether a model calls with no shell in between, so that nobody can have checked the command line.
    pub is_model: bool,
    /// Whether anything shows that it is not the owner.
    pub is_agent: bool,
}

impl<'a> Caller<'a> {
    /// The variable behind [`agent`](Self::agent).
    pub const AGENT: &'static str = "HOMEAI_AGENT";
    /// The variable behind [`model`](Self::model).
    pub const MODEL: &'static str = "HOMEAI_MODEL";
    /// The variable behind [`is_cloud`](Self::is_cloud).
    pub const CLOUD: &'static str = "HOMEAI_FOR_CLOUD";
    /// The variable behind [`is_model`](Self::is_model).
    pub const BY_MODEL: &'static str = "HOMEAI_BY_MODEL";
    /// A hook that made a job does not hear of its run, or it could go on making more.
    const VARIABLES: [&'static str; 5] = [Self::AGENT, Self::MODEL, Self::CLOUD, Self::BY_MODEL, skills::hooks::CHAIN];

    /// The caller that `env` names.
    pub fn of(env: &'a Env) -> Self {
        let is_set = |name| env.var(name).is_some_and(|value| value != "0");
        Self {
            agent: env.var(Self::AGENT),
            model: env.var(Self::MODEL),
            is_cloud: is_set(Self::CLOUD),
            is_model: is_set(Self::BY_MODEL),
            is_agent: [Self::AGENT, Self::MODEL, Self::CLOUD, Self::BY_MODEL, "OPENCLAW_SHELL"].into_iter().any(is_set),
        }
    }

    /// Those of the caller's variables that are set, to be kept with a job.
    pub(crate) fn saved(env: &Env) -> BTreeMap<String, String> {
        Self::VARIABLES.iter().filter_map(|name| Some(((*name).to_owned(), env.var(name)?.to_owned()))).collect()
    }

    /// `env` with a [saved](Self::saved) caller in place of its own.
    pub(crate) fn restored(env: &Env, saved: &BTreeMap<String, String>) -> Env {
        Self::VARIABLES
            .iter()
            .fold(env.clone(), |env, name| env.with(name, saved.get(*name).map_or("", String::as_str)))
    }
}
