//! Who asks, and who reads the answer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// On whose behalf a command runs. The default is the owner.
///
/// A caller is made once at each entry: from the variables of a process, from a key, or from a saved job. Every method that
/// returns another caller returns one that may do the same or less, so a nested command never gains a right.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct Caller {
    agents: Vec<String>,
    keys: Vec<String>,
    models: Vec<String>,
    is_cloud: bool,
    is_shared: bool,
    is_model: bool,
    is_agents_shell: bool,
    turn: Option<TurnKind>,
    satellite: Option<String>,
    hook_chain: String,
    job: Option<String>,
}

/// Who began a turn of the built-in assistant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TurnKind {
    /// Someone who waits for the answer.
    Attended,
    /// A job, a routine or a hook.
    Unattended,
}

impl Caller {
    /// The variable that names the agent, or several with commas between them.
    pub const AGENT: &'static str = "HOMEAI_AGENT";
    /// The variable that names the model, as `PROVIDER/NAME` or `PROVIDER`.
    pub const MODEL: &'static str = "HOMEAI_MODEL";
    /// The variable that says that the output may leave the home.
    pub const CLOUD: &'static str = "HOMEAI_FOR_CLOUD";
    /// The variable that OpenClaw sets in an agent's shell.
    pub const SHELL: &'static str = "OPENCLAW_SHELL";
    const BY_KEY: &'static str = "HOMEAI_BY_KEY";
    const SHARED: &'static str = "HOMEAI_SHARED";
    const BY_MODEL: &'static str = "HOMEAI_BY_MODEL";
    const TURN: &'static str = "HOMEAI_TURN";
    const SATELLITE: &'static str = "HOMEAI_SATELLITE";
    const HOOK_CHAIN: &'static str = "HOMEAI_HOOK_CHAIN";
    const JOB: &'static str = "HOMEAI_JOB";

    /// Every variable that describes a caller. A model may be able to set them, so each can only narrow it.
    pub const VARIABLES: [&'static str; 11] = [
        Self::AGENT,
        Self::BY_KEY,
        Self::MODEL,
        Self::CLOUD,
        Self::SHARED,
        Self::BY_MODEL,
        Self::SHELL,
        Self::TURN,
        Self::SATELLITE,
        Self::HOOK_CHAIN,
        Self::JOB,
    ];

    /// The caller that some variables describe. An empty one counts as unset.
    pub fn from_variables<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Self {
        let text = |name| variable(name).map(str::trim).filter(|value| !value.is_empty());
        let is_set = |name| text(name).is_some_and(|value| value != "0");
        let list = |name| {
            let names = text(name).unwrap_or_default().split(',').map(str::trim);
            names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
        };
        let turn = |word| if word == "attended" { TurnKind::Attended } else { TurnKind::Unattended };
        Self {
            agents: list(Self::AGENT),
            keys: list(Self::BY_KEY),
            models: list(Self::MODEL),
            is_cloud: is_set(Self::CLOUD),
            is_shared: is_set(Self::SHARED),
            is_model: is_set(Self::BY_MODEL),
            is_agents_shell: is_set(Self::SHELL),
            turn: text(Self::TURN).map(turn),
            satellite: text(Self::SATELLITE).map(str::to_owned),
            hook_chain: text(Self::HOOK_CHAIN).unwrap_or_default().to_owned(),
            job: text(Self::JOB).map(str::to_owned),
        }
    }

    /// The caller behind a key. Of what the client says about itself, only that counts which can do nothing but narrow:
    /// a job, a satellite or a chain of hooks would select other data, or make a hook pass it over.
    pub fn of_key(name: &str, claimed: &Self) -> Self {
        let Self { agents, models, is_cloud, is_shared, is_model, is_agents_shell, .. } = claimed.clone();
        let claimed = Self { agents, models, is_cloud, is_shared, is_model, is_agents_shell, ..Self::default() };
        claimed.narrowed_by(&Self { agents: vec![name.to_owned()], keys: vec![name.to_owned()], ..Self::default() })
    }

    /// The variables that describe this caller to a child process, such as a skill or a hook.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let flag = |is_set: bool| if is_set { "1".to_owned() } else { String::new() };
        let turn = match self.turn {
            Some(TurnKind::Attended) => "attended",
            Some(TurnKind::Unattended) => "unattended",
            None => "",
        };
        let all = [
            (Self::AGENT, self.agents.join(",")),
            (Self::BY_KEY, self.keys.join(",")),
            (Self::MODEL, self.models.join(",")),
            (Self::CLOUD, flag(self.is_cloud)),
            (Self::SHARED, flag(self.is_shared)),
            (Self::BY_MODEL, flag(self.is_model)),
            (Self::SHELL, flag(self.is_agents_shell)),
            (Self::TURN, turn.to_owned()),
            (Self::SATELLITE, self.satellite.clone().unwrap_or_default()),
            (Self::HOOK_CHAIN, self.hook_chain.clone()),
            (Self::JOB, self.job.clone().unwrap_or_default()),
        ];
        all.into_iter().filter(|(_, value)| !value.is_empty())
    }

    /// The agents whose policies all hold. There are several when one agent runs another's job.
    pub fn agents(&self) -> &[String] {
        &self.agents
    }

    /// The agent that acts now.
    pub fn agent(&self) -> Option<&str> {
        self.agents.last().map(String::as_str)
    }

    /// The keys whose limits all hold. There are several when one key runs another's routine.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The key that acts now.
    pub fn key(&self) -> Option<&str> {
        self.keys.last().map(String::as_str)
    }

    /// Whether it may change or remove what `author` has stored. A key may do so only with its own.
    pub fn may_change(&self, author: &Self) -> bool {
        self.keys.iter().all(|key| author.keys.contains(key))
    }

    /// Whether `author` has the same agent's name.
    pub fn is_same_agent(&self, author: &Self) -> bool {
        author.agent().is_some_and(|name| self.agent() == Some(name))
    }

    /// The models whose policies all hold.
    pub fn models(&self) -> &[String] {
        &self.models
    }

    /// The model that acts now.
    pub fn model(&self) -> Option<&str> {
        self.models.last().map(String::as_str)
    }

    /// Whether what is printed may leave the home.
    pub fn is_cloud(&self) -> bool {
        self.is_cloud
    }

    /// Whether what is printed may be read by a group, as in a chat's channel.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Whether what is private has to be withheld from it.
    pub fn is_outsider(&self) -> bool {
        self.is_cloud || self.is_shared
    }

    /// Whether a model calls with no shell in between, so that nobody can have checked the command line.
    pub fn is_model(&self) -> bool {
        self.is_model
    }

    /// Whether it is an agent's shell, which stops waiting after 10 s and cuts long output.
    pub fn is_agents_shell(&self) -> bool {
        self.is_agents_shell
    }

    /// Whether anything shows that it is not the owner.
    pub fn is_agent(&self) -> bool {
        let has_name = !self.agents.is_empty() || !self.keys.is_empty() || !self.models.is_empty();
        has_name || self.is_cloud || self.is_model || self.is_agents_shell
    }

    /// Whether nothing narrows it at all.
    pub fn is_owner(&self) -> bool {
        *self == Self::default()
    }

    /// The turn of the built-in assistant that the command is part of.
    pub fn turn(&self) -> Option<TurnKind> {
        self.turn
    }

    /// The voice satellite that was spoken to, whose character is the active one.
    pub fn satellite(&self) -> Option<&str> {
        self.satellite.as_deref()
    }

    /// The id of the job that is running.
    pub fn job(&self) -> Option<&str> {
        self.job.as_deref()
    }

    /// Whether a hook has started it.
    pub fn is_hook(&self) -> bool {
        !self.hook_chain.is_empty()
    }

    /// The same caller under this agent's name, unless it has a name already.
    #[must_use]
    pub fn or_agent(&self, name: &str) -> Self {
        self.narrowed_by(&Self { agents: vec![self.agent().unwrap_or(name).to_owned()], ..Self::default() })
    }

    /// The same caller, for the commands that a model calls itself.
    #[must_use]
    pub fn by_model(&self, name: Option<&str>) -> Self {
        self.narrowed_by(&Self {
            models: name.into_iter().map(Into::into).collect(),
            is_model: true,
            ..Self::default()
        })
    }

    /// The same caller, whose output may leave the home.
    #[must_use]
    pub fn for_cloud(&self) -> Self {
        Self { is_cloud: true, ..self.clone() }
    }

    /// The same caller, whose output a group may read.
    #[must_use]
    pub fn for_group(&self) -> Self {
        Self { is_shared: true, ..self.clone() }
    }

    /// The same caller within a turn of the assistant, at a satellite if the turn came from one.
    #[must_use]
    pub fn in_turn(&self, kind: TurnKind, satellite: Option<&str>) -> Self {
        self.narrowed_by(&Self { turn: Some(kind), satellite: satellite.map(Into::into), ..Self::default() })
    }

    /// The same caller within a hook; `None` if that hook has led to this event, so that running it would be a loop.
    pub fn in_hook(&self, hook: &str, event: &str) -> Option<Self> {
        let link = format!("/{hook}@{event}/");
        let hook_chain = format!("{}{link}", self.hook_chain);
        (!self.hook_chain.contains(&link)).then(|| Self { hook_chain, ..self.clone() })
    }

    /// The caller of a job that this one starts. It has only the rights that both it and the job's author have.
    #[must_use]
    pub fn in_job(&self, id: &str, author: &Self) -> Self {
        self.narrowed_by(&Self { job: Some(id.to_owned()), ..author.clone() })
    }

    /// The caller of a stored step that this one runs. It has only the rights that both it and the step's author have.
    /// The one who runs it stays the one who acts, for the log and for `undo`.
    #[must_use]
    pub fn with_author(&self, author: &Self) -> Self {
        author.narrowed_by(self)
    }

    /// The same caller for work that goes on after it has stopped waiting, such as a job or a detached routine.
    #[must_use]
    pub fn for_later(&self) -> Self {
        Self { is_agents_shell: false, ..self.clone() }
    }

    /// What a job or a routine keeps of the caller who stores it. Its runs belong to no turn and to no other job.
    #[must_use]
    pub fn as_author(&self) -> Self {
        Self { turn: None, job: None, ..self.for_later() }
    }

    fn narrowed_by(&self, other: &Self) -> Self {
        let joined = |own: &[String], new: &[String]| {
            own.iter().filter(|name| !new.contains(name)).chain(new).cloned().collect()
        };
        Self {
            agents: joined(&self.agents, &other.agents),
            keys: joined(&self.keys, &other.keys),
            models: joined(&self.models, &other.models),
            is_cloud: self.is_cloud || other.is_cloud,
            is_shared: self.is_shared || other.is_shared,
            is_model: self.is_model || other.is_model,
            is_agents_shell: self.is_agents_shell || other.is_agents_shell,
            turn: self.turn.max(other.turn),
            satellite: other.satellite.clone().or_else(|| self.satellite.clone()),
            hook_chain: [self.hook_chain.as_str(), &other.hook_chain].concat(),
            job: other.job.clone().or_else(|| self.job.clone()),
        }
    }
}

/// A job's file holds its author as the variables that describe it.
impl From<BTreeMap<String, String>> for Caller {
    fn from(variables: BTreeMap<String, String>) -> Self {
        Self::from_variables(|name| variables.get(name).map(String::as_str))
    }
}

impl From<Caller> for BTreeMap<String, String> {
    fn from(caller: Caller) -> Self {
        caller.variables().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_has_the_limits_of_its_author_and_of_whoever_runs_it() {
        let author = Caller::default().or_agent("kids").for_cloud().in_turn(TurnKind::Attended, None).as_author();
        let run = Caller::default().or_agent("guest").for_group().in_job("a1", &author);
        assert_eq!((run.agents(), run.job(), run.turn()), (&["guest".into(), "kids".into()][..], Some("a1"), None));
        assert!(run.is_cloud() && run.is_shared());
    }

    #[test]
    fn a_client_can_narrow_its_key_and_cannot_widen_it() {
        let claimed = Caller::default().or_agent("guest").for_cloud().in_turn(TurnKind::Attended, Some("hall"));
        let claimed =
            Caller::of_key("admin", &claimed).in_job("j", &Caller::default()).in_hook("audit", "write").unwrap();
        let caller = Caller::of_key("kids", &claimed);
        assert_eq!((caller.agent(), caller.keys()), (Some("kids"), &["kids".into()][..]));
        assert!(caller.is_cloud() && caller.agents().contains(&"guest".into()));
        assert_eq!((caller.job(), caller.satellite(), caller.turn(), caller.is_hook()), (None, None, None, false));
        assert!(caller.may_change(&caller) && !caller.may_change(&claimed) && !caller.may_change(&Caller::default()));
    }

    #[test]
    fn a_child_process_gets_the_same_caller() {
        let caller = Caller::of_key("a", &Caller::default()).by_model(Some("x/y")).for_cloud().for_group();
        let caller = caller.in_turn(TurnKind::Unattended, Some("hall")).in_job("j", &Caller::default().or_agent("b"));
        let caller = caller.in_hook("audit", "job:run").unwrap();
        assert_eq!(Caller::from(BTreeMap::from(caller.clone())), caller);
        assert_eq!(caller.in_hook("audit", "job:run"), None);
    }
}
